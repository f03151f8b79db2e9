#pragma once

#include "core/base/analysis/precedence.h"
#include "core/passes/split/split.h"

namespace pga {

/// A stretch of the program that reads none of the pieces it writes: a layer, more or less.
struct Phase {
    std::size_t begin = 0; ///< In Phases::order. It ends where the next begins.
    /// Bytes per partition of the pieces that pass from the phase before. If there are none, fusing gains nothing.
    Bytes handedOver{};
};

struct Phases {
    /// The program's order, but with loads of weights and fills of padding moved down to the phase that uses them.
    std::vector<InstructionId> order;
    std::vector<Phase> phases;
};

Phases findPhases(const Analysis& analysis, const IdVector<TensorId, TensorRole>& roles, const Successors& successors);

/// `instructions` by ascending key, and otherwise in their order. Keys lie in [0, keyCount).
template <typename KeyOf>
std::vector<InstructionId> sortedByKey(std::span<const InstructionId> instructions, std::size_t keyCount,
                                       const KeyOf& keyOf)
{
    std::vector<std::uint32_t> starts(keyCount + 1);
    for (const InstructionId id : instructions)
        ++starts[keyOf(id) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<InstructionId> sorted(instructions.size());
    for (const InstructionId id : instructions)
        sorted[starts[keyOf(id)]++] = id;
    return sorted;
}

} // namespace pga
