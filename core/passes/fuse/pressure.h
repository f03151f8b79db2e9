#pragma once

#include "core/base/analysis/analysis.h"
#include "core/machine/target/target.h"
#include "core/passes/fuse/reuse_distances.h"

namespace pga {

/// A quick estimate of what an order of instructions does to the on-chip memories. Less is better.
struct Pressure {
    std::int64_t missingPsumBanks = 0; ///< At the peak.
    /// The spill traffic that is to be expected, and a small charge on each instruction for how full SBUF is. It is in
    /// parts of a byte per partition, and changes smoothly with the size of SBUF.
    std::int64_t sbuf = 0;

    auto operator<=>(const Pressure&) const = default;
};

class PressureGauge {
public:
    /// Windows will be stretches of `order`, perhaps reordered within themselves.
    PressureGauge(const Module& module, std::span<const InstructionId> order, const Target& target);

    /// `begin` is where the window lies in the whole order.
    Pressure measure(std::span<const InstructionId> window, std::size_t begin);

private:
    struct State {
        std::int64_t size = 0; ///< Bytes per partition in SBUF, banks in PSUM.
        std::uint32_t firstPosition = TensorId::none;
        std::uint32_t lastPosition = 0;
        std::uint32_t accessesLeft = 0;
        ReuseDistances::TouchId lastTouch{}; ///< Not valid before its first in the window.
        std::int32_t savedShare = 0;
        bool isPsum = false;
        bool isLoaded = false; ///< It is only ever written from HBM, so it needs no save.
    };

    void countAccesses(std::span<const InstructionId> window, std::size_t begin);
    std::int64_t trafficOfReuse(State& state, std::int64_t distance) const;

    Lists<InstructionId, TensorId> m_onChipOperands;
    IdVector<TensorId, State> m_states;
    std::int64_t m_sbufCapacity;
    std::int64_t m_psumBanks;
    ReuseDistances m_distances;
    std::vector<TensorId> m_takenOver; // By the window being measured, from before it.
};

} // namespace pga
