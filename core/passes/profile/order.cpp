#include "core/passes/profile/order.h"

#include "core/base/analysis/precedence.h"
#include "core/passes/fuse/phases.h"

namespace pga {

bool onlyBringsData(const Module& module, const Instruction& instruction)
{
    for (const OperandId id : instruction.operandIds()) {
        const TensorId tensor = module.operands[id].tensor;
        if (tensor.valid() && module.tensors[tensor].onChip() != (id >= instruction.firstOutput()))
            return false;
    }
    return !hasHiddenEffects(module, instruction);
}

Order orderByNeed(const Analysis& analysis, const Variation& variation)
{
    const Module& module = analysis.module;
    const std::size_t count = module.instructions.size();
    const Successors successors = successorsOf(analysis);

    // Instructions go by slot, and within a slot as in the program. None has a later slot than a successor.
    using Slot = Id<struct SlotTag>;
    IdVector<InstructionId, Slot> slots(count);
    for (std::size_t index = count; index-- > 0;) {
        const InstructionId id(index);
        if (module.operationOf(module.instructions[id]).endsSection)
            slots[id] = Slot(count - 1 + Variation::longestDelay);
        else if (successors[id].empty() || !onlyBringsData(module, module.instructions[id]))
            slots[id] = Slot(index + variation.delayOf(id.value));
        for (const InstructionId later : successors[id])
            slots[id] = std::min(slots[id], slots[later]);
    }
    std::vector<InstructionId> program(count);
    for (const InstructionId id : module.instructions.ids())
        program[id.value] = id;
    const auto slotOf = [&](InstructionId id) { return slots[id].value; };

    Order order{.instructions = {}, .positions = IdVector<InstructionId, Position>(count)};
    order.instructions.reserve(count);
    for (const InstructionId id : sortedByKey(program, count + Variation::longestDelay, slotOf))
        order.positions[id] = order.instructions.add(id);
    return order;
}

} // namespace pga
