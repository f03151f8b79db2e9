#pragma once

#include "core/base/support/units.h"

#include <algorithm>
#include <string>
#include <vector>

namespace pga {

/// What the profiler says of one module on one target.
struct Score {
    std::string reason{}; ///< Why the module is infeasible; empty if it is feasible.
    Cycles cycles{-1}; ///< The end of the last event; -1 if infeasible.
    Cycles launchOverhead{};
    Bytes ioBytes{}; ///< Distinct bytes of inputs, constants and outputs.
    Bytes hbmBytes{}; ///< All bytes moved to or from HBM, spills included.
    Bytes spillBytes{}; ///< Saves and reloads that allocation added.
    Bytes peakSbuf{}; ///< The most bytes per partition that are needed at once. What runs ahead uses more.
    Bytes peakHbm{}; ///< The most that must be in HBM at once: inputs, constants, outputs and what is live between.
    Bytes hbmCapacity{}; ///< A core's share. It is 0, like the peak, in a record that has neither.
    std::int64_t chipItems = 0; ///< What a chip does in one run, with a copy on each core. 0 in a record without it.
    Cycles approximatedCycles{}; ///< The part of the critical path whose cost is a guess.
    /// Empty unless there are several parts. Then these add up to `cycles`: each part's, times its repeats.
    std::vector<Cycles> partCycles{};
    bool isOfKernel = false; ///< The real compiler has yet to schedule it, so a small difference means less.

    bool feasible() const { return reason.empty(); }
    bool fitsHbm() const { return peakHbm <= hbmCapacity; }
    Cycles cyclesOfPart(std::size_t index) const { return partCycles.empty() ? cycles : partCycles[index]; }

    /// ioBytes / hbmBytes: 1 if nothing moved twice, -1 if infeasible.
    double memeff() const
    {
        if (!feasible())
            return -1;
        return hbmBytes.value == 0 ? 1 : ratio(ioBytes, hbmBytes);
    }

    /// On one NeuronCore, with the launch.
    Cycles latency() const { return cycles + launchOverhead; }
    /// Of a whole chip; -1 if infeasible.
    double itemsPerSecond() const
    {
        return feasible()
            ? 1e9 * static_cast<double>(chipItems) / static_cast<double>(std::max<std::int64_t>(latency().value, 1))
            : -1;
    }
    /// Microseconds on one NeuronCore, with the launch; -1 if infeasible.
    double timeUs() const { return feasible() ? ratio(latency(), Cycles(1000)) : -1; }

    /// From 0 to 1.
    double approximatedShare() const { return cycles > Cycles() ? ratio(approximatedCycles, cycles) : 0; }

    bool operator==(const Score&) const = default;
};

} // namespace pga
