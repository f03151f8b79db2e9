#pragma once

#include "core/base/analysis/analysis.h"

#include <optional>
#include <utility>

namespace pga {

enum class Precedence : std::uint8_t {
    Data, ///< The later one reads what the earlier one wrote.
    Overwrite, ///< The later one replaces what the earlier one read or wrote.
    Sequence, ///< Both have hidden effects.
};

/// Each engine has an accumulator of its own. A pass that writes a module keeps all their uses in one order anyway, so
/// that its result can be checked without knowing that.
enum class Accumulators : std::uint8_t { InOneOrder, ByEngine };

/// Keeps the instructions that have hidden effects in their order.
class EffectOrder {
public:
    /// `owner` is the engine whose accumulator is all that `id` concerns, if there is one.
    template <typename Visit>
    void add(InstructionId id, std::optional<Engine> owner, const Visit& visit)
    {
        const InstructionId onScalar = owner == Engine::Vector ? InstructionId() : std::exchange(m_lastOnScalar, id);
        const InstructionId onVector = owner == Engine::Scalar ? InstructionId() : std::exchange(m_lastOnVector, id);
        if (onScalar.valid())
            visit(onScalar, id, Precedence::Sequence);
        if (onVector.valid() && onVector != onScalar)
            visit(onVector, id, Precedence::Sequence);
    }

private:
    InstructionId m_lastOnScalar;
    InstructionId m_lastOnVector;
};

/// Calls visit(earlier, later, why) for each pair of instructions whose order matters, perhaps more than once.
template <typename Visit>
void forEachPrecedence(const Analysis& analysis, const Visit& visit,
                       Accumulators accumulators = Accumulators::InOneOrder)
{
    const auto& [module, accesses, dataflow] = analysis;
    EffectOrder effects;
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& instruction = module.instructions[id];
        for (const OperandId operand : instruction.operandIds()) {
            for (const OperandId source : dataflow.sourcesOf(operand)) {
                if (const InstructionId writer = accesses.instructionOf(source); writer != id)
                    visit(writer, id, Precedence::Data);
            }
            for (const OperandId overwriter : dataflow.overwritersOf(operand)) {
                // One that adds to this write is visited for its data, which asks more.
                const bool addsToIt = std::ranges::equal(dataflow.sourcesOf(overwriter), std::span(&operand, 1));
                if (const InstructionId writer = accesses.instructionOf(overwriter); writer != id && !addsToIt)
                    visit(id, writer, Precedence::Overwrite);
            }
        }
        if (!hasHiddenEffects(module, instruction))
            continue;
        const bool isOwn = accumulators == Accumulators::ByEngine && module.operationOf(instruction).usesAccumulator;
        effects.add(id, isOwn ? std::optional(instruction.engine) : std::nullopt, visit);
    }
}

using Successors = Lists<InstructionId, InstructionId>;

/// For each instruction, those that must come after it.
Successors successorsOf(const Analysis& analysis);

} // namespace pga
