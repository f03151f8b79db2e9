// Say that matmuls keep the Tensor engine busy for 86% of a run, and the activations after them keep Scalar busy for
// 99%. The critical path then lies on Scalar, and blames the activations for nearly all of it. Yet the matmuls have to
// be done anyway. So they get their 86%, and the activations only the 13% that sticks out.

#include "core/explore/inspect/exposure.h"

#include <algorithm>

namespace pga {

Exposures exposuresOf(const Timeline& timeline)
{
    const auto& events = timeline.events;
    Exposures exposures(events.size());
    std::array order{Lane::Tensor, Lane::Vector, Lane::Scalar, Lane::GpSimd, Lane::Dma, Lane::DmaTrigger};
    if (std::ranges::max(order, {}, [&](Lane lane) { return timeline[lane].busy.total(); }) >= Lane::DmaTrigger)
        std::ranges::stable_partition(order, [](Lane lane) { return lane == Lane::Dma; });

    std::array<bool, laneCount> isCounted{};
    for (const Lane lane : order) {
        Coverage hidden;
        for (const Event& event : events) {
            if (isCounted[indexOf(event.lane)])
                hidden.add(event.start, event.end);
        }
        Cycles until; // Narrow transfers overlap.
        for (const EventId id : timeline[lane].events) {
            const Cycles from = std::max(events[id].start, until);
            until = std::max(events[id].end, from);
            exposures[id].working = until - from - hidden.within(from, until);
        }
        isCounted[indexOf(lane)] = true;
    }
    Cycles until;
    for (const EventId id : events.ids()) {
        exposures[id].waiting = std::max(events[id].start - until, Cycles());
        until = std::max(until, events[id].end);
    }
    return exposures;
}

} // namespace pga
