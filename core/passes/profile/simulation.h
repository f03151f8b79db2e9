#pragma once

#include "core/passes/profile/variation.h"

namespace pga {

/// When one task ran, and what it last waited for.
struct Run {
    Cycles ready{}; ///< When all that it depends on was done.
    Cycles start{};
    TaskId blocker{}; ///< Never a join.
    std::uint32_t unfinished : 29 = 0; ///< Tasks that it still waits for.
    std::uint32_t onAlternative : 1 = 0;
    std::uint32_t waitedForSpace : 1 = 0;
    std::uint32_t started : 1 = 0;
};

struct Schedule {
    IdVector<TaskId, Run> runs;
    std::vector<TaskId> startOrder; ///< Without the joins.
    TaskId last{}; ///< The task that ends last.
    Cycles end{};
};

/// Jumps from event to event. Whenever a lane is free it takes the ready task that is earliest in the program, which
/// stands in for the compiler's scheduler: work goes around a stall, and loads run ahead as far as space allows.
Schedule simulate(const TaskGraph& graph, const Variation& variation, const std::stop_token& stop);

inline const LaneCost& laneCostOf(const TaskGraph& graph, const Schedule& schedule, TaskId task)
{
    const Cost& cost = graph.costs[graph.tasks[task].cost];
    return schedule.runs[task].onAlternative != 0 ? *cost.alternative : cost.preferred;
}

} // namespace pga
