#pragma once

#include "core/base/analysis/analysis.h"

namespace pga {

enum class Precedence : std::uint8_t {
    Data, ///< The later one reads what the earlier one wrote.
    Overwrite, ///< The later one replaces what the earlier one read or wrote.
    Sequence, ///< Both have hidden effects.
};

/// Each engine has an accumulator of its own. A pass that writes a module keeps all their uses in one order anyway, so
/// that its result can be checked without knowing that.
enum class Accumulators : std::uint8_t { InOneOrder, ByEngine };

/// Calls visit(earlier, later, why) for each pair of instructions whose order matters, perhaps more than once.
template <typename Visit>
void forEachPrecedence(const Analysis& analysis, const Visit& visit,
                       Accumulators accumulators = Accumulators::InOneOrder)
{
    const auto& [module, accesses, dataflow] = analysis;
    std::array<InstructionId, 2> lastWithEffects; // That concern the Scalar engine, and the Vector engine.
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
        if (!hasHiddenEffects(module, instruction))
            continue;
        const bool isOwn = accumulators == Accumulators::ByEngine && module.operationOf(instruction).usesAccumulator;
        InstructionId visited;
        for (const auto& [last, other] :
             {std::pair(&lastWithEffects[0], Engine::Vector), std::pair(&lastWithEffects[1], Engine::Scalar)}) {
            if (isOwn && instruction.engine == other)
                continue;
            if (last->valid() && *last != visited)
                visit(*last, id, Precedence::Sequence);
            visited = std::exchange(*last, id);
        }
    }
}

using Successors = Lists<InstructionId, InstructionId>;

/// For each instruction, those that must come after it.
Successors successorsOf(const Analysis& analysis);

} // namespace pga
