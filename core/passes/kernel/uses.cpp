#include "core/passes/kernel/uses.h"

#include "core/base/analysis/accesses.h"

#include <ranges>

namespace pga {

Uses usesOf(const Module& module)
{
    Uses uses(module.tensors.size());
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& instruction = module.instructions[id];
        for (const OperandId operand : instruction.operandIds()) {
            if (!module.operands[operand].isAccess())
                continue;
            Use& use = uses[module.operands[operand].tensor];
            use.last = id;
            if (operand < instruction.firstOutput()) {
                ++use.reads;
            } else {
                use.firstWrite = std::min(use.firstWrite, id);
                use.lastWrite = id;
            }
        }
    }
    return uses;
}

// Backwards, so that what only fed a dropped instruction goes too, such as the product that a copy took from PSUM.
void dropWhatLostItsReaders(Module& module, const Uses& before)
{
    Uses uses = usesOf(module);
    std::vector<Instruction> kept;
    for (const Instruction& instruction : module.instructions | std::views::reverse) {
        const TensorId result = instruction.outputCount == 1 ? module.outputsOf(instruction)[0].tensor : TensorId();
        if (!result.valid() || !module.tensors[result].onChip() || uses[result].reads > 0 || before[result].reads == 0
            || hasHiddenEffects(module, instruction)) {
            kept.push_back(instruction);
            continue;
        }
        for (const Operand& input : module.inputsOf(instruction)) {
            if (input.isAccess())
                --uses[input.tensor].reads;
        }
    }
    IdVector<OperandId, Operand> operands;
    module.instructions = {};
    for (Instruction instruction : kept | std::views::reverse) {
        const OperandId first = operands.nextId();
        for (const Operand& operand : module.operandsOf(instruction))
            operands.add(operand);
        instruction.firstOperand = first;
        module.instructions.add(instruction);
    }
    module.operands = std::move(operands);
    dropUnusedTensors(module);
}

} // namespace pga
