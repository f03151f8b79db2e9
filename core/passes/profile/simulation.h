#pragma once

#include "core/passes/profile/priorities.h"
#include "core/passes/profile/timetable.h"

namespace pga {

/// Jumps from event to event. Whenever a lane is free it takes the most urgent task that is ready and can have its
/// space. So work goes around a stall, and loads run ahead, as far as `room` allows.
Timetable simulate(const TaskGraph& graph, const Residencies& residencies, const Priorities& priorities,
                   const Target& target, Room room, const std::stop_token& stop);

} // namespace pga
