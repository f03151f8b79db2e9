#pragma once

#include "core/explore/inspect/timeline.h"

namespace pga {

/// An event's part of the run's time. Each moment counts once, so these add up to the run.
struct Exposure {
    Cycles working{}; ///< While it runs, and no lane that comes before its own does.
    Cycles waiting{}; ///< Before it starts, while nothing runs at all.
};

using Exposures = IdVector<EventId, Exposure>;

/// The Tensor engine comes first, then the other engines, then DMA. But DMA leads where it, or its triggers, are
/// busiest.
Exposures exposuresOf(const Timeline& timeline);

} // namespace pga
