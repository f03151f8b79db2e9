#include "core/readers/stablehlo/writer.h"

#include "core/base/support/error.h"

#include <fmt/format.h>

namespace pga::stablehlo {
namespace {

/// The parameters; then each instruction that nothing uses, after its operands, depth first.
std::vector<InstructionId> postOrderOf(const hlo::Computation& computation)
{
    const auto& instructions = computation.instructions;
    IdVector<InstructionId, bool> isUsed(instructions.size());
    IdVector<InstructionId, bool> isPlaced(instructions.size());
    std::vector<InstructionId> order;
    for (const InstructionId id : instructions.ids()) {
        for (const InstructionId operand : instructions[id].operands)
            isUsed[operand] = true;
        isPlaced[id] = instructions[id].opcode == "parameter";
        if (isPlaced[id])
            order.push_back(id);
    }
    std::vector<std::pair<InstructionId, std::size_t>> path; // Each with how many of its operands were seen.
    for (const InstructionId last : instructions.ids()) {
        if (!isUsed[last] && !isPlaced[last])
            path.emplace_back(last, 0);
        while (!path.empty()) {
            const auto [id, seen] = path.back();
            ++path.back().second;
            if (const std::vector<InstructionId>& operands = instructions[id].operands; seen == operands.size()) {
                isPlaced[id] = true;
                order.push_back(id);
                path.pop_back();
            } else if (!isPlaced[operands[seen]]) {
                path.emplace_back(operands[seen], 0);
            }
        }
    }
    return order;
}

} // namespace

void Writer::begin(std::string name, Location location, std::size_t line)
{
    // Many instructions can share one location, and each has a copy.
    constexpr std::size_t longestText = 1000;
    for (std::string* text : {&name, &location.name, &location.source.file})
        *text = text->substr(text->size() - std::min(text->size(), longestText));
    m_blank.name = std::move(name);
    m_blank.modelOperator = std::move(location.name);
    m_blank.source = std::move(location.source);
    m_blank.line = line;
}

hlo::Instruction Writer::make(std::string opcode, Type type, std::vector<InstructionId> operands) const
{
    hlo::Instruction instruction = m_blank;
    instruction.opcode = std::move(opcode);
    instruction.type = std::move(type);
    instruction.operands = std::move(operands);
    return instruction;
}

InstructionId Writer::add(hlo::Instruction instruction)
{
    // Tuples are taken apart by instructions of their own, so there can be more than in the text.
    if (++m_total > 2 * hlo::maxInstructions)
        throw Error(ErrorKind::TooLarge, instruction.place(),
                    fmt::format("the module has more than {} values", 2 * hlo::maxInstructions));
    return m_computation.instructions.add(std::move(instruction));
}

InstructionId Writer::add(std::string opcode, Type type, std::vector<InstructionId> operands, hlo::Key key,
                          Numbers numbers)
{
    hlo::Instruction instruction = make(std::move(opcode), std::move(type), std::move(operands));
    instruction.numbers[key] = std::move(numbers);
    return add(std::move(instruction));
}

InstructionId Writer::add(std::string opcode, Type type, std::vector<InstructionId> operands)
{
    return add(make(std::move(opcode), std::move(type), std::move(operands)));
}

InstructionId Writer::parameter(std::size_t number, Type type)
{
    return add("parameter", std::move(type), {}, hlo::Key::ParameterNumber, {static_cast<std::int64_t>(number)});
}

InstructionId Writer::scalar(double value, const hlo::ElementType* element)
{
    hlo::Instruction constant = make("constant", {element});
    constant.uniformValue = value;
    return add(std::move(constant));
}

InstructionId Writer::tuple(std::vector<InstructionId> members)
{
    return add("tuple", {.isStated = false}, std::move(members));
}

InstructionId Writer::member(InstructionId tuple, std::size_t index, Type type)
{
    return add("get-tuple-element", std::move(type), {tuple}, hlo::Key::Index, {static_cast<std::int64_t>(index)});
}

hlo::Computation Writer::finish(InstructionId root) &&
{
    hlo::Computation ordered{std::move(m_computation.name)};
    IdVector<InstructionId, InstructionId> places(m_computation.instructions.size());
    for (const InstructionId id : postOrderOf(m_computation)) {
        hlo::Instruction& instruction = m_computation.instructions[id];
        for (InstructionId& operand : instruction.operands)
            operand = places[operand];
        places[id] = ordered.instructions.add(std::move(instruction));
    }
    ordered.root = places[root];
    return ordered;
}

} // namespace pga::stablehlo
