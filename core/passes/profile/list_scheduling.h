#pragma once

#include "core/passes/profile/policy.h"
#include "core/passes/profile/priorities.h"
#include "core/passes/profile/timetable.h"

namespace pga {

/// Whenever an engine would be free, it is given the most urgent task that is ready and can have its space. So work
/// goes around a stall, and loads run ahead, as far as `room` allows. It knows what each instruction costs on its own.
/// It does not know the Tensor engine's pace, nor when a table must be loaded.
Timetable listSchedule(const TaskGraph& graph, const Residencies& residencies, const Priorities& priorities,
                       const Target& target, const SchedulePolicy& policy, Room room, const std::stop_token& stop);

} // namespace pga
