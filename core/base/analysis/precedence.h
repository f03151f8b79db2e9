#pragma once

#include "core/base/analysis/analysis.h"

namespace pga {

enum class Precedence : std::uint8_t {
    Data, ///< The later one reads what the earlier one wrote.
    Overwrite, ///< The later one replaces what the earlier one read or wrote.
    Sequence, ///< Both have hidden effects.
};

/// Calls visit(earlier, later, why) for each pair of instructions whose order matters, perhaps more than once.
template <typename Visit>
void forEachPrecedence(const Analysis& analysis, const Visit& visit)
{
    const auto& [module, accesses, dataflow] = analysis;
    InstructionId lastWithEffects;
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& instruction = module.instructions[id];
        for (const OperandId operand : instruction.operandIds()) {
            for (const OperandId source : dataflow.sourcesOf(operand)) {
                if (const InstructionId writer = accesses.instructionOf(source); writer != id)
                    visit(writer, id, Precedence::Data);
            }
            for (const OperandId overwriter : dataflow.overwritersOf(operand)) {
                if (const InstructionId writer = accesses.instructionOf(overwriter); writer != id)
                    visit(id, writer, Precedence::Overwrite);
            }
        }
        if (hasHiddenEffects(module, instruction)) {
            if (lastWithEffects.valid())
                visit(lastWithEffects, id, Precedence::Sequence);
            lastWithEffects = id;
        }
    }
}

using Successors = Lists<InstructionId, InstructionId>;

/// For each instruction, those that must come after it.
Successors successorsOf(const Analysis& analysis);

} // namespace pga
