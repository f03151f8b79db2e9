#include "core/readers/hlo/combiners.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/hlo/site.h"

#include <algorithm>
#include <array>

namespace pga::hlo {
namespace {

const Instruction& behindCasts(const Computation& computation, InstructionId id)
{
    // Backends wrap a combiner in a cast or two. A longer chain is something else.
    const Instruction* instruction = &computation.instructions[id];
    for (int casts = 0; casts < 4 && instruction->operands.size() == 1; ++casts) {
        if (instruction->opcode == "convert" || instruction->opcode == "copy"
            || instruction->opcode == "reduce-precision")
            instruction = &computation.instructions[instruction->operands[0]];
    }
    return *instruction;
}

bool givesTruth(const Instruction& instruction)
{
    return instruction.type.isArray() && instruction.type.element->modelledAs == DType::Bool;
}

/// Whether it sees no more of numbers than their order.
bool onlyChooses(const Computation& computation, const Instruction& instruction)
{
    constexpr auto choosing =
        std::to_array<std::string_view>({"parameter", "compare", "select", "maximum", "minimum", "copy"});
    const auto isTruth = [&](InstructionId id) { return givesTruth(computation.instructions[id]); };
    return std::ranges::count(choosing, instruction.opcode) != 0
        || (givesTruth(instruction) && std::ranges::all_of(instruction.operands, isTruth));
}

using Pair = std::array<double, 2>;

std::optional<double> valueOfStep(const Instruction& step, const std::vector<double>& operands, const Pair& arguments)
{
    if (step.opcode == "parameter") {
        const auto number = static_cast<std::size_t>(step.number(Key::ParameterNumber, 0));
        return number < arguments.size() ? std::optional(arguments[number]) : std::nullopt;
    }
    if (step.opcode == "constant")
        return step.uniformValue;
    if (operands.size() == 1 && (step.opcode == "copy" || step.opcode == "convert"))
        return operands.front();
    const std::optional<Function> function = functionOf(step);
    if (!function || operands.size() != operandCountOf(*function))
        return std::nullopt;
    return evaluate(*function, operands, DType::Bool);
}

std::optional<double> valueFor(const Computation& computation, const Pair& arguments)
{
    IdVector<InstructionId, std::optional<double>> values;
    for (const Instruction& step : computation.instructions) {
        std::vector<double> operands;
        for (const InstructionId id : step.operands) {
            if (const std::optional<double> known = values[id])
                operands.push_back(*known);
        }
        values.add(operands.size() == step.operands.size() ? valueOfStep(step, operands, arguments) : std::nullopt);
    }
    return values[computation.root];
}

/// Exporters write `or` and `maximum` with comparisons and selects. The pairs of 0 and 1 are all that truth values can
/// be, and all the orders in which two numbers can stand, so they decide what such a computation is.
std::optional<Function> combinerByTrial(const Computation& computation)
{
    constexpr auto pairs = std::to_array<Pair>({{0, 0}, {0, 1}, {1, 0}, {1, 1}});
    if (!std::ranges::all_of(computation.instructions,
                             [&](const Instruction& step) { return onlyChooses(computation, step); }))
        return std::nullopt;
    const auto candidates = givesTruth(computation.instructions[computation.root])
        ? std::vector{Function::Or, Function::And, Function::Xor}
        : std::vector{Function::Maximum, Function::Minimum};
    for (const Function candidate : candidates) {
        if (std::ranges::all_of(pairs, [&](const Pair& pair) {
                return valueFor(computation, pair) == evaluate(candidate, pair, DType::Bool);
            }))
            return candidate;
    }
    return std::nullopt;
}

} // namespace

const Instruction& resultOf(const Computation& computation, std::size_t index)
{
    const Instruction& root = computation.instructions[computation.root];
    return behindCasts(
        computation, root.opcode == "tuple" && index < root.operands.size() ? root.operands[index] : computation.root);
}

std::optional<Function> combinerOf(Composer& graph, const Computation& computation, std::size_t index)
{
    const Instruction& result = resultOf(computation, index);
    const std::optional<Function> function = functionOfOpcode(result.opcode);
    const auto isParameter = [&](InstructionId id) { return behindCasts(computation, id).opcode == "parameter"; };
    if (function && isCombiner(*function) && std::ranges::all_of(result.operands, isParameter))
        return function;
    graph.spend(computation.instructions.size());
    return combinerByTrial(computation);
}

} // namespace pga::hlo
