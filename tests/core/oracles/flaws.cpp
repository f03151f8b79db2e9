#include "core/passes/verify/verify_rules.h"
#include "tests/core/oracles/machine.h"

namespace pga::test {
namespace {

std::string_view flawOf(const Module& module, const Operand& operand)
{
    const Tensor& tensor = module.tensors[operand.tensor];
    const Pattern& pattern = module.patternOf(operand);
    if (!tensor.onChip())
        return {};
    const std::int64_t pitch = tensor.rowBytes.value / sizeOf(tensor.dtype);
    if (tensor.rows > partitionCount || pattern[0].step != pitch)
        return "the first pair does not walk the partitions";
    if (operand.offset % pitch + pattern.highestReach() - (pattern[0].count - 1) * pitch >= pitch)
        return "a free pair leaves its partition";
    return tensor.rowBytes > Bytes(tensor.memory == Memory::Psum ? 2048 : 80 * 1024) ? "a tile is too large" : "";
}

std::string_view flawOf(const Module& module, const Instruction& instruction)
{
    for (const Operand& operand : module.operandsOf(instruction)) {
        if (const std::string_view flaw = operand.isAccess() ? flawOf(module, operand) : ""; !flaw.empty())
            return flaw;
    }
    return instruction.modelOperator.valid() ? "" : "it has no model operator";
}

/// The hardware allows a kernel these, but our own passes have no need of them.
std::string_view libertyIn(const Module& module, const Instruction& instruction, const Target& target)
{
    const Operation& operation = module.operationOf(instruction);
    const auto firstPartitionOf = [&](const Operand& access) {
        return access.offset * sizeOf(access.dtype) / module.tensors[access.tensor].rowBytes.value % partitionCount;
    };
    const Operand& result = module.outputsOf(instruction).front();
    const bool mayCross = operation.opClass == OpClass::Dma || operation.opClass == OpClass::Matmul;
    for (const Operand& access : module.operandsOf(instruction)) {
        if (!access.isAccess() || !module.tensors[access.tensor].onChip())
            continue;
        const Pattern& pattern = module.patternOf(access);
        if (!mayCross && firstPartitionOf(access) != firstPartitionOf(result))
            return "an engine moves data between partitions";
        if (module.tensors[access.tensor].memory == Memory::Psum
            && Bytes(pattern.elements() / pattern[0].count * sizeOf(access.dtype)) > target.psumBankBytes)
            return "an operand is wider than a bank of PSUM";
    }
    if (operation.opClass != OpClass::Matmul)
        return {};
    const Pattern& stationary = module.patternOf(module.inputsOf(instruction)[1]);
    const std::int64_t rows = stationary.elements() / stationary[0].count / module.patternOf(result)[0].count;
    return result.dtype == DType::Float32 && std::ssize(stationary.freePairs()) <= rows ? "" : "a matmul is not plain";
}

} // namespace

std::string brokenRuleOfOurs(const Module& module, const Target& target)
{
    if (const std::optional<BrokenRule> broken = brokenRuleOf(module, target))
        return module.nameOf(broken->instruction) + ": " + std::string(broken->rule);
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& instruction = module.instructions[id];
        if (instruction.outputCount == 0 || module.operationOf(instruction).opClass >= OpClass::Collective)
            continue;
        if (const std::string_view liberty = libertyIn(module, instruction, target); !liberty.empty())
            return module.nameOf(id) + ": " + std::string(liberty);
    }
    return {};
}

std::string flawOf(const Module& module, const Target& target)
{
    for (const InstructionId id : module.instructions.ids()) {
        if (const std::string_view flaw = flawOf(module, module.instructions[id]); !flaw.empty())
            return module.nameOf(id) + ": " + std::string(flaw);
    }
    const bool allKnown = std::ranges::all_of(module.tensors, [](const Tensor& t) { return t.modelOperator.valid(); });
    return allKnown ? brokenRuleOfOurs(module, target) : "a tensor has no model operator";
}

} // namespace pga::test
