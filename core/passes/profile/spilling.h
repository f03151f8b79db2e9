#pragma once

#include "core/machine/target/target.h"
#include "core/passes/profile/order.h"

namespace pga {

/// An amount of each on-chip memory, per partition.
struct Room {
    Bytes sbuf{};
    Bytes psum{};

    Bytes& in(Memory memory) { return memory == Memory::Psum ? psum : sbuf; }
    Bytes in(Memory memory) const { return memory == Memory::Psum ? psum : sbuf; }
};

inline constexpr std::array onChipMemories{Memory::Sbuf, Memory::Psum};

/// A memory whose need ever passes `tolerated` is spilled until it never passes `kept`. If that is zero, nothing
/// stays from one instruction to the next, so that the operands of each can be packed afresh.
struct SpillLimits {
    Room tolerated{};
    Room kept{};
};

struct SpillPlan {
    Residencies residencies; ///< In order of first position, and without addresses.

    Room unspilledPeak{};
    Room peak{}; ///< Over the limits only where one instruction's operands are.
};

/// Cuts tensors' lives into residencies, so that those at any one position fit together. It counts bytes and
/// knows no addresses, so no spill is owed to a gap between two tensors.
SpillPlan planSpills(const Analysis& analysis, const Order& order, const Target& target, SpillLimits limits,
                     const std::stop_token& stop);

} // namespace pga
