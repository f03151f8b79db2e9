#pragma once

#include "core/passes/profile/task_graph.h"

#include <queue>
#include <utility>

namespace pga {

constexpr Cycles never(std::numeric_limits<std::int64_t>::max());

template <typename Value>
using MinHeap = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

/// When one task ran, and what it last waited for.
struct Run {
    Cycles ready{}; ///< When all that it depends on was done.
    Cycles start{};
    Cycles end{};
    TaskId blocker{};
    std::uint32_t unfinished : 29 = 0; ///< Tasks that it still waits for.
    std::uint32_t onAlternative : 1 = 0;
    std::uint32_t waitedForSpace : 1 = 0;
    std::uint32_t started : 1 = 0;
};

/// A residency holds its space in [from, until).
struct Life {
    Cycles from = never;
    Cycles until{};

    bool overlaps(Life other) const { return from < other.until && other.from < until; }
};

/// What a simulation gives.
struct Timetable {
    IdVector<TaskId, Run> runs;
    IdVector<ResidencyId, Life> lives;
    std::vector<TaskId> startOrder;
    std::vector<ResidencyId> openingOrder;
    TaskId last{}; ///< The task that ends last.
    Cycles end{};
    Cycles busiestLane{}; ///< The work on it. No other order could end much sooner than this.
};

/// Calls visit(task, its part of the path), from the last task back to one that starts at time 0.
template <typename Visit>
void walkCriticalPath(const Timetable& timetable, const Visit& visit)
{
    Cycles until = timetable.end;
    for (TaskId task = timetable.last; task.valid(); task = timetable.runs[task].blocker)
        visit(task, std::exchange(until, timetable.runs[task].start) - timetable.runs[task].start);
}

inline const LaneCost& laneCostOf(const TaskGraph& graph, const Timetable& timetable, TaskId task)
{
    const Cost& cost = graph.costs[graph.tasks[task].cost];
    return timetable.runs[task].onAlternative != 0 ? *cost.alternative : cost.preferred;
}

/// From the end of a task until other lanes can use its result.
inline Cycles latencyOf(TaskId task, const LaneCost& cost, const Variation& variation)
{
    return cost.lane == Lane::DmaTrigger ? variation.triggerLatencyOf(task.value, cost.latency) : cost.latency;
}

} // namespace pga
