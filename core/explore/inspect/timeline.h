#pragma once

#include "core/explore/inspect/coverage.h"
#include "core/passes/profile/events.h"

#include <array>

namespace pga {

struct LaneTimeline {
    std::vector<EventId> events; ///< In order of start.
    Coverage busy;
    Coverage spilling; ///< The part of `busy` that goes to spills.
    Coverage critical; ///< Its instructions' part of the critical path, latencies included.
    std::array<Cycles, waitCauseCount> idle{}; ///< By what the next event was waiting for.
};

/// A stretch of the critical path that belongs to one model operator.
struct OperatorSpan {
    ModelOperatorId modelOperator;
    Cycles from;
    Cycles until;
};

/// A profile's events, indexed for drawing and for finding the one under the pointer.
struct Timeline {
    Timeline() = default;
    Timeline(IdVector<EventId, Event> profiled, const Module& module);

    const LaneTimeline& operator[](Lane lane) const { return lanes[static_cast<std::size_t>(lane)]; }

    /// Those of `ordered` that lie in [from, until), and the last one before, which may reach into it.
    std::span<const EventId> around(std::span<const EventId> ordered, Cycles from, Cycles until) const;
    /// The lane's event nearest to `time`; no valid id if none comes within `reach`.
    EventId eventAt(Lane lane, Cycles time, Cycles reach) const;
    /// The event that has the critical path at `time`; no valid id outside the run.
    EventId criticalEventAt(Cycles time) const;
    /// Null outside the run.
    const OperatorSpan* operatorSpanAt(Cycles time) const;

    IdVector<EventId, Event> events;
    std::array<LaneTimeline, laneCount> lanes;
    std::vector<EventId> criticalPath; ///< In order of start.
    /// With the lanes' `critical`, this covers the whole run exactly once.
    Coverage criticalSpills;
    std::vector<OperatorSpan> operatorSpans; ///< In order of time.
};

/// "Matmult", or "spill save", "spill reload" and "table load".
std::string_view titleOf(const Event& event, const Module& module);

} // namespace pga
