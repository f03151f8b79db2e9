#include "core/passes/fuse/dead_code.h"

namespace pga {
namespace {

/// Tensors that are seen from outside, or under another name.
IdSet<TensorId> visibleTensors(const Module& module)
{
    IdSet<TensorId> visible(module.tensors.size());
    for (const TensorId id : module.tensors.ids()) {
        const Tensor& tensor = module.tensors[id];
        if (tensor.kind != TensorKind::Internal || tensor.aliasOf.valid() || tensor.birType.valid()) {
            visible.insert(id);
            visible.insert(module.storageOf(id));
        }
    }
    return visible;
}

} // namespace

IdSet<InstructionId> findDeadInstructions(const Analysis& analysis, const IdSet<InstructionId>& exempt)
{
    const Module& module = analysis.module;
    const IdSet<TensorId> visible = visibleTensors(module);
    const auto isVisible = [&](const Operand& output) { return visible.contains(output.tensor); };
    IdSet<InstructionId> dead(module.instructions.size(), true);
    for (std::size_t index = module.instructions.size(); index-- > 0;) {
        const InstructionId id(index);
        const Instruction& instruction = module.instructions[id];
        if (dead.contains(id) && !exempt.contains(id) && !hasHiddenEffects(module, instruction)
            && std::ranges::none_of(module.outputsOf(instruction), isVisible))
            continue;
        dead.erase(id);
        for (const OperandId operand : instruction.operandIds()) {
            for (const OperandId source : analysis.dataflow.sourcesOf(operand))
                dead.erase(analysis.accesses.instructionOf(source));
        }
    }
    return dead;
}

void dropInstructions(SplitModule& split, const IdSet<InstructionId>& dropped)
{
    Module& module = split.module;
    std::size_t instructionCount = 0;
    std::size_t operandCount = 0;
    for (const InstructionId id : module.instructions.ids()) {
        if (dropped.contains(id))
            continue;
        const Instruction instruction = module.instructions[id];
        Instruction& kept = module.instructions[InstructionId(instructionCount++)];
        kept = instruction;
        kept.firstOperand = OperandId(operandCount);
        for (const Operand& operand : module.operandsOf(instruction))
            module.operands[OperandId(operandCount++)] = operand;
    }
    module.instructions.resize(instructionCount);
    module.operands.resize(operandCount);
    split.exempt = {};
}

IdVector<TensorId, TensorId> dropIdleTensors(SplitModule& split, const Accesses& before)
{
    Module& module = split.module;
    IdSet<TensorId> stays = visibleTensors(module);
    for (const Operand& operand : module.operands) {
        if (operand.isAccess())
            stays.insert(operand.tensor);
    }
    IdVector<TensorId, TensorId> newIds(module.tensors.size());
    IdVector<TensorId, TensorId> oldIds;
    oldIds.reserve(newIds.size());
    for (const TensorId id : newIds.ids()) {
        if (!stays.contains(id) && !before.of(id).empty())
            continue;
        newIds[id] = oldIds.add(id);
        module.tensors[newIds[id]] = module.tensors[id];
        split.roles[newIds[id]] = split.roles[id];
    }
    module.tensors.resize(oldIds.size());
    split.roles.resize(oldIds.size());
    for (Tensor& tensor : module.tensors)
        tensor.aliasOf = tensor.aliasOf.valid() ? newIds[tensor.aliasOf] : TensorId();
    for (Operand& operand : module.operands)
        operand.tensor = operand.isAccess() ? newIds[operand.tensor] : TensorId();
    return oldIds;
}

} // namespace pga
