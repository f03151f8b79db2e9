#pragma once

#include "core/passes/profile/task_graph.h"

namespace pga {

/// For each task, where it stands in a legal order. Several may share a place. Less is more urgent.
using Priorities = IdVector<TaskId, Position>;

/// Each task stands with its instruction.
Priorities prioritiesByOrder(const TaskGraph& graph, const Order& order);

/// Tasks stand as they started in a timetable, but one that only brings data stands where that was first needed. What
/// went around a stall then has its loads and its space in good time.
Priorities prioritiesByStart(const TaskGraph& graph, std::span<const TaskId> startOrder);

} // namespace pga
