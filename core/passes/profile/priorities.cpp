#include "core/passes/profile/priorities.h"

namespace pga {
namespace {

/// It brings data that is read where it lands. Otherwise its space is given up at once, and if the task stood later,
/// that space would be claimed at a time when the spill plan has left none.
bool canWaitForItsReader(const TaskGraph& graph, TaskId id)
{
    const Task& task = graph.tasks[id];
    const auto reloadsIt = [&](const Dependence& dependence) {
        const Task& later = graph.tasks[dependence.later];
        return !task.spill.valid() && later.spill.valid() && later.onlyBringsData;
    };
    return task.onlyBringsData && !std::ranges::all_of(graph.dependents[id], &Dependence::isForSpace)
        && std::ranges::none_of(graph.dependents[id], reloadsIt);
}

} // namespace

Priorities prioritiesByOrder(const TaskGraph& graph, const Order& order)
{
    Priorities priorities;
    priorities.reserve(graph.tasks.size());
    for (const Task& task : graph.tasks)
        priorities.add(order.positions[task.instruction]);
    return priorities;
}

Priorities prioritiesByStart(const TaskGraph& graph, std::span<const TaskId> startOrder)
{
    Priorities priorities(graph.tasks.size());
    for (std::size_t index = startOrder.size(); index-- > 0;) {
        const TaskId task = startOrder[index];
        if (canWaitForItsReader(graph, task)) {
            for (const Dependence& dependence : graph.dependents[task])
                priorities[task] = std::min(priorities[task], priorities[dependence.later]);
        }
        if (!priorities[task].valid())
            priorities[task] = Position(index);
    }
    return priorities;
}

} // namespace pga
