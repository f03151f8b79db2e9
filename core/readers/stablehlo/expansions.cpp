#include "core/readers/stablehlo/expansions.h"

#include "core/readers/hlo/text_values.h"
#include "core/readers/stablehlo/instructions.h"

#include <limits>
#include <numeric>
#include <utility>

namespace pga::stablehlo {
namespace {

Type inFloats(Type type)
{
    type.element = hlo::elementTypeNamed("f32");
    return type;
}

/// `operand` with the sizes of `result`. Unless `stated` lists other axes, the last ones are aligned.
InstructionId broadcastLike(Writer& writer, InstructionId operand, Type result, const Attribute* stated)
{
    const Type from = writer.typeOf(operand);
    if (from.dims == result.dims || from.dims.empty())
        return operand;
    Numbers axes(from.dims.size());
    std::iota(axes.begin(), axes.end(), std::ssize(result.dims) - std::ssize(axes));
    if (stated != nullptr && from.dims.size() < result.dims.size())
        axes = numbersOf(*stated);
    result.element = from.element;
    return writer.add("broadcast", std::move(result), {operand}, hlo::Key::Dimensions, std::move(axes));
}

InstructionId withBroadcasting(Writer& writer, const Operation& operation, std::string_view name,
                               std::vector<InstructionId> operands)
{
    const Type& type = operation.resultTypes.front().type;
    for (InstructionId& operand : operands)
        operand = broadcastLike(writer, operand, type, operation.attributes.find({"broadcast_dimensions"}));
    hlo::Instruction instruction = writer.make(opcodeOf(name), type, std::move(operands));
    readAttributes(operation, 0, instruction);
    return writer.add(std::move(instruction));
}

InstructionId isInfinite(Writer& writer, std::string_view name, InstructionId operand, const Type& result)
{
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const Type type = writer.typeOf(operand);
    const InstructionId value = name == "is_inf" ? writer.add("abs", type, {operand}) : operand;
    const InstructionId sought = writer.scalar(name == "is_neg_inf" ? -infinity : infinity, type.element);
    hlo::Instruction comparison = writer.make("compare", result, {value, sought});
    comparison.detail = "EQ";
    return writer.add(std::move(comparison));
}

} // namespace

std::optional<InstructionId> expandChlo(Writer& writer, const Operation& operation,
                                        const std::vector<InstructionId>& operands)
{
    const std::string_view name = operation.name;
    constexpr std::string_view broadcasting = "broadcast_";
    if (operands.empty() || operation.resultTypes.size() != 1)
        return std::nullopt;
    const Type& type = operation.resultTypes.front().type;
    if (name.starts_with(broadcasting))
        return withBroadcasting(writer, operation, name.substr(broadcasting.size()), operands);
    if (name == "square")
        return writer.add("multiply", type, {operands[0], operands[0]});
    if (name == "is_inf" || name == "is_pos_inf" || name == "is_neg_inf")
        return isInfinite(writer, name, operands[0], type);
    if (name == "constant_like") {
        // The last operand only lends its sizes.
        const double value = hlo::numberIn(operation.attributes.word({"value"})).value_or(0);
        return writer.add("broadcast", type, {writer.scalar(value, type.element), operands[0]});
    }
    return std::nullopt;
}

void reverseKernel(Writer& writer, const Operation& operation, hlo::Instruction& instruction)
{
    const Attribute* reversal = operation.attributes.find({"reverse", "window_reversal"});
    if (reversal == nullptr || instruction.operands.size() < 2)
        return;
    const Numbers flags = numbersOf(*reversal);
    const Numbers& labels = instruction.list(hlo::Key::KernelLabels);
    Numbers axes;
    for (std::size_t axis = 0; axis < flags.size() && axis + 2 < labels.size(); ++axis) {
        if (flags[axis] != 0)
            axes.push_back(labels[axis + 2]);
    }
    InstructionId& kernel = instruction.operands[1];
    if (!axes.empty())
        kernel = writer.add("reverse", writer.typeOf(kernel), {kernel}, hlo::Key::Dimensions, std::move(axes));
}

InstructionId onShards(Writer& writer, const Operation& operation, hlo::Instruction call)
{
    const auto marker = [&](std::string target, Type type, InstructionId operand) {
        hlo::Instruction instruction = writer.make("custom-call", std::move(type), {operand});
        instruction.detail = std::move(target);
        return writer.add(std::move(instruction));
    };
    const std::vector<Argument>& shards = operation.regions.front().arguments;
    for (std::size_t index = 0; index < std::min(shards.size(), call.operands.size()); ++index)
        call.operands[index] = marker("xla.sdy.GlobalToLocalShape", shards[index].type.type, call.operands[index]);
    call.opcode = "call";
    Type whole = std::exchange(call.type, {.isStated = false});
    return marker("xla.sdy.LocalToGlobalShape", std::move(whole), writer.add(std::move(call)));
}

InstructionId dequantized(Writer& writer, InstructionId integers, const Quantization& quantization)
{
    const Type type = inFloats(writer.typeOf(integers));
    InstructionId value = writer.add("convert", type, {integers});
    if (quantization.zeroPoint != 0)
        value = writer.add("subtract", type, {value, writer.scalar(quantization.zeroPoint, type.element)});
    return writer.add("multiply", type, {value, writer.scalar(quantization.scale, type.element)});
}

/// The conversion rounds and saturates.
InstructionId quantized(Writer& writer, InstructionId reals, const Type& type, const Quantization& quantization)
{
    const Type from = writer.typeOf(reals);
    InstructionId value = writer.add("multiply", from, {reals, writer.scalar(1 / quantization.scale, from.element)});
    if (quantization.zeroPoint != 0)
        value = writer.add("add", from, {value, writer.scalar(quantization.zeroPoint, from.element)});
    return writer.add("convert", type, {value});
}

} // namespace pga::stablehlo
