#pragma once

#include "core/passes/profile/timetable.h"

namespace pga {

/// A module as the compiler's later passes would leave it.
struct Scheduled {
    SpillPlan spills; ///< With addresses.
    TaskGraph graph;
    Timetable timetable{};
};

/// Spills, times and places a feasible module.
Scheduled scheduleAndAllocate(const Analysis& analysis, const Order& order, const Target& target,
                              const std::stop_token& stop);

} // namespace pga
