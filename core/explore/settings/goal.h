#pragma once

#include "core/base/support/enum_names.h"
#include "core/passes/profile/score.h"

#include <optional>

namespace pga {

/// What the winner is best at, before the usual order breaks ties. Time is the cycles, and Latency has the launch too.
enum class Objective : std::uint8_t { Time, Memeff, Spill, Latency, Throughput };
constexpr auto objectiveNames = enumNames<Objective>("cycles", "memeff", "spill", "latency", "throughput");

/// What picks a map's best cell.
struct Goal {
    explicit(false) Goal(Objective chosen = Objective::Time, std::optional<Cycles> limit = {})
        : objective(chosen)
        , maxLatency(limit)
    {
    }

    Objective objective;
    std::optional<Cycles> maxLatency; ///< No slower cell can win.

    /// A map of scenarios has a best cell only then.
    bool isStated() const { return objective != Objective::Time || maxLatency; }
    /// Under a limit on latency, what is wanted is throughput, unless something else was named.
    Objective ranksBy() const { return objective == Objective::Time && maxLatency ? Objective::Throughput : objective; }
    bool admits(const Score& score) const
    {
        return score.feasible() && (!maxLatency || score.latency() <= *maxLatency);
    }
    bool operator==(const Goal&) const = default;
};

} // namespace pga
