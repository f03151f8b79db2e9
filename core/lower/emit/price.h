#pragma once

#include "core/machine/cost/cost_model.h"

#include <array>

namespace pga::lowering {

/// What the splitter could make of a transfer.
enum class Transfer : std::uint8_t {
    Certain,
    Avoidable, ///< It comes to nothing if its tensor is kept on chip.
    Obstructive, ///< It is certain, and so makes those of the other layers at its buffer.
    Doubtful, ///< It is likely to be obstructive, to layers whose loss cannot be priced yet. So it counts twice.
};

/// How long some instructions keep each resource busy, by the profiler's costs. Sums saturate.
class Price {
public:
    void add(const Cost& cost, std::int64_t firstPartition, Transfer transfer, std::int64_t times,
             const Target& target);
    void add(const Price& other, std::int64_t times = 1);
    /// Something has to wait for a transfer that could not start early.
    void wait(Cycles latency) { m_latency = std::max(m_latency, latency); }
    void noteTile(Bytes bytes) { m_largestTile = std::max(m_largestTile, bytes); }

    /// The same with no transfer avoided.
    Price spilled() const;
    std::int64_t instructions() const { return m_certain[Instructions]; }
    /// What no splitting can save of the traffic.
    Bytes certainTraffic() const { return Bytes(m_certain[HbmBytes]); }
    Bytes largestTile() const { return m_largestTile; }
    /// An estimate for work that goes through the resources in `steps` like portions.
    Cycles time(std::int64_t steps) const;
    /// The same with every transfer counted once.
    Cycles baselineTime(std::int64_t steps) const;

private:
    enum Resource : std::uint8_t {
        Tensor,
        Scalar,
        Vector,
        ScalarOrVector,
        GpSimd,
        PsumPort,
        Trigger,
        FirstDmaEngine,
        AllDmaEngines,
        Instructions,
        HbmBytes,
        ResourceCount
    };
    using Busy = std::array<std::int64_t, ResourceCount>;

    Cycles timeFor(const Busy& busy, std::int64_t steps) const;

    Busy m_certain{};
    Busy m_avoidable{};
    Busy m_surcharge{}; // Doubtful transfers count twice: here, and as certain ones.
    Cycles m_latency;
    Bytes m_largestTile; // In each partition.
};

/// What a layer should take.
struct Estimate {
    Price price;
    std::int64_t steps = 1; ///< The like portions that its work comes in.
    Cycles time = price.time(steps); ///< With any charges for what the price cannot see.

    /// Takes in other work that runs beside it. Their times add up only where they need the same resource.
    void overlapWith(const Estimate& other);
};

} // namespace pga::lowering
