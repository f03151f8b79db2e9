#pragma once

#include "core/machine/program/execute.h"
#include "core/passes/profile/task_graph.h"

namespace pga {

/// A residency holds its space in [from, until).
struct Life {
    Cycles from = never;
    Cycles until{};

    bool overlaps(Life other) const { return from < other.until && other.from < until; }
};

/// When the scheduler expects each task to run. The machine gets only the order.
struct Timetable {
    std::vector<TaskId> startOrder{};
    IdSet<TaskId> onAlternative{};
    IdVector<ResidencyId, Life> lives{};
    std::vector<ResidencyId> openingOrder{};
    Cycles end{};
    Cycles behindEarlyLoads{}; ///< How long transfers waited, in all, for loads that were less urgent.
    Cycles busiestLane{}; ///< The work on it. No other order could end much sooner than this.
};

/// Of a transfer, this is its trigger's.
inline const LaneCost& laneCostOf(const TaskGraph& graph, const Timetable& timetable, TaskId id)
{
    const Task& task = graph.tasks[id];
    const Cost& cost = graph.costs[task.isTransfer() ? task.trigger : task.cost];
    return timetable.onAlternative.contains(id) ? *cost.alternative : cost.preferred;
}

/// Whether an engine's own order is enough, with no wait. It reads before it overwrites, and matmuls follow each other
/// through the array. Transfers are on Lane::Dma.
inline bool followsUnbidden(const Dependence& dependence, Lane earlier, std::optional<Lane> later)
{
    return earlier == later && earlier != Lane::Dma && (dependence.isForSpace || earlier == Lane::Tensor);
}

} // namespace pga
