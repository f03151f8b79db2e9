#include "core/base/analysis/accesses.h"

namespace pga {

Accesses::Accesses(const Module& module)
    : m_instructions(module.operands.size())
    , m_writes(module.operands.size())
{
    const bool hasAliases = std::ranges::any_of(module.tensors, &TensorId::valid, &Tensor::aliasOf);
    IdVector<TensorId, TensorId> storages(hasAliases ? module.tensors.size() : 0);
    for (const TensorId id : storages.ids())
        storages[id] = module.storageOf(id);

    // The operands' tensors are gathered once, so that the lists are built from a third of the memory.
    std::vector<std::pair<TensorId, OperandId>> accesses(module.operands.size());
    std::size_t count = 0;
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& instruction = module.instructions[id];
        for (const OperandId operand : instruction.operandIds()) {
            m_instructions[operand] = id;
            if (const TensorId tensor = module.operands[operand].tensor; tensor.valid())
                accesses[count++] = {hasAliases ? storages[tensor] : tensor, operand};
        }
        for (const OperandId output : instruction.outputIds())
            m_writes.insert(output);
    }
    accesses.resize(count);
    m_byTensor = Lists<TensorId, OperandId>::fromPairs(module.tensors.size(), accesses);
}

bool fillsTensor(const Module& module, const Operand& access)
{
    const Pattern& pattern = module.patternOf(access);
    return pattern.size() == 2 && access.offset == 0 && !access.isDynamic && pattern[1].step == 1
        && pattern[0].step == pattern[1].count
        && Bytes(pattern.elements() * sizeOf(access.dtype)) == module.tensors[module.storageOf(access.tensor)].bytes();
}

bool readsItsOutput(const Module& module, const Instruction& instruction)
{
    const Operation& operation = module.operationOf(instruction);
    return operation.readsOutput || (operation.opClass == OpClass::Dma && instruction.readCount() > 1);
}

bool isPlainCopy(const Module& module, const Instruction& instruction)
{
    if (!module.operationOf(instruction).movesElements || instruction.inputCount != 1 || instruction.indexCount != 0
        || instruction.outputCount != 1)
        return false;
    const Operand& from = module.operands[instruction.firstOperand];
    const Operand& to = module.operands[instruction.firstOutput()];
    return from.isAccess() && to.isAccess() && !from.isDynamic && !to.isDynamic
        && module.patternOf(from).elements() == module.patternOf(to).elements();
}

bool isConstantMemset(const Module& module, const Instruction& instruction)
{
    const Operation& operation = module.operationOf(instruction);
    return operation.opClass == OpClass::Memset && !operation.isRandom && instruction.readCount() == 0
        && instruction.outputCount == 1 && !operation.usesAccumulator;
}

bool hasHiddenEffects(const Module& module, const Instruction& instruction)
{
    const Operation& operation = module.operationOf(instruction);
    return operation.isRandom || operation.usesAccumulator || operation.opClass == OpClass::Collective
        || operation.opClass == OpClass::Control || operation.opClass == OpClass::Opaque || instruction.outputCount == 0
        || !std::ranges::all_of(module.outputsOf(instruction), &Operand::isAccess);
}

bool isApproximated(const Module& module, const Instruction& instruction)
{
    const OpClass opClass = module.operationOf(instruction).opClass;
    return opClass == OpClass::Collective || opClass == OpClass::Opaque
        || (instruction.modelOperator.valid() && module.tables->modelOperators[instruction.modelOperator].approximated);
}

bool isRepeatable(const Module& module, const Instruction& instruction)
{
    return instruction.outputCount == 1 && !hasHiddenEffects(module, instruction)
        && !readsItsOutput(module, instruction);
}

} // namespace pga
