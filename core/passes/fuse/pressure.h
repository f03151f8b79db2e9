#pragma once

#include "core/base/analysis/analysis.h"
#include "core/machine/target/target.h"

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
        std::int64_t touchedBefore = 0; ///< The bytes of all touches before its last.
        std::uint32_t firstPosition = TensorId::none;
        std::uint32_t lastPosition = 0;
        std::uint32_t accessesLeft = 0;
        std::uint32_t lastTouch = 0; ///< Counted from 1 within the window; 0 if it does not exist.
        std::int32_t savedShare = 0;
        bool isPsum = false;
        bool isLoaded = false; ///< It is only ever written from HBM, so it needs no save.
    };

    template <typename Touch, typename Release, typename Finish>
    void walk(std::span<const InstructionId> window, std::size_t begin, const Touch& touch, const Release& release,
              const Finish& finish);
    std::int64_t trafficOfReuse(State& state, std::int64_t distance) const;
    std::int64_t spillTrafficOf(std::span<const InstructionId> window, std::size_t begin);

    Lists<InstructionId, TensorId> m_onChipOperands;
    IdVector<TensorId, State> m_states;
    std::int64_t m_sbufCapacity;
    std::int64_t m_psumBanks;
    std::vector<TensorId> m_touched; // By the window being measured.
};

} // namespace pga
