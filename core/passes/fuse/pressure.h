#pragma once

#include "core/base/analysis/analysis.h"
#include "core/base/target/target.h"

namespace pga {

/// A quick estimate of what an order of instructions does to the on-chip memories. Less is better.
struct Pressure {
    std::int64_t missingPsumBanks = 0; ///< At the peak.
    Bytes spillTraffic{}; ///< Per partition, if the least recently used tensor always gave way.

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
        // The recency list of what is in SBUF.
        TensorId older;
        TensorId newer;
        bool isPsum = false;
        bool isLoaded = false; ///< It is only ever written from HBM, so it needs no save.
        bool exists = false;
        bool isSaved = false;
    };

    void enter(std::span<const InstructionId> window, std::size_t begin);
    void touch(TensorId id);
    void release(TensorId id);
    void unlink(TensorId id);

    Lists<InstructionId, TensorId> m_onChipOperands;
    IdVector<TensorId, State> m_states;
    TensorId m_head; // An extra entry that closes the recency list into a ring.
    std::int64_t m_sbufCapacity;
    std::int64_t m_psumBanks;
    // Of the window being measured.
    std::vector<TensorId> m_touched;
    std::int64_t m_sbufInUse = 0;
    std::int64_t m_psumInUse = 0;
    Pressure m_pressure;
};

} // namespace pga
