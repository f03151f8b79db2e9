#pragma once

#include "core/passes/profile/timetable.h"

namespace pga {

struct Assembly {
    Program program;
    IdVector<TaskId, StepId> firstSteps; ///< A task's own step, or the trigger that its transfer follows.
};

/// Writes a timetable down as a program: each engine's tasks in their order, and a wait wherever one engine depends on
/// another, for data or for an address. The times themselves are left behind. `residencies` have their addresses.
Assembly assemble(const Module& module, const TaskGraph& graph, const Timetable& timetable, Residencies residencies,
                  const std::stop_token& stop);

} // namespace pga
