#include "core/passes/profile/list_scheduling.h"

#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/machine/program/resources.h"
#include "core/passes/profile/occupancy.h"

namespace pga {
namespace {

/// Priority, task and "is the alternative", from the highest bits down. Less is more urgent.
class Urgency {
public:
    Urgency(Position priority, TaskId task, bool isAlternative)
        : m_bits(std::uint64_t{priority.value} << 32U | std::uint64_t{task.value} << 1U | (isAlternative ? 1U : 0U))
    {
    }

    TaskId task() const { return TaskId((m_bits & 0xFFFFFFFFU) >> 1U); }
    bool isAlternative() const { return (m_bits & 1U) != 0; }
    auto operator<=>(const Urgency&) const = default;

private:
    std::uint64_t m_bits = 0;
};

class ListScheduler {
public:
    ListScheduler(const TaskGraph& graph, const Residencies& residencies, const Priorities& priorities,
                  const Target& target, const SchedulePolicy& policy, Room room)
        : m_graph(graph)
        , m_priorities(priorities)
        , m_target(target)
        , m_triggerLead(target.dmaLatency * policy.triggerLead / 100)
        , m_occupancy(graph, residencies, priorities, policy, room, m_timetable)
        , m_states(graph.tasks.size())
    {
        m_timetable.onAlternative.resize(graph.tasks.size());
        m_timetable.startOrder.reserve(graph.tasks.size());
        for (const TaskId task : graph.tasks.ids()) {
            m_states[task].unfinished = graph.dependenceCounts[task];
            if (m_states[task].unfinished == 0)
                enqueue(task);
        }
    }

    Timetable run(const std::stop_token& stop) &&
    {
        while (m_now != never) {
            throwIfStopped(stop);
            for (; nextArrival() <= m_now; m_arrivals.pop())
                enqueue(m_arrivals.top().second);
            if (m_occupancy.nextRelease() <= m_now)
                releaseSpace();
            startMostUrgent();
            m_now = std::max(m_now, std::min({nextArrival(), m_occupancy.nextRelease(), std::ranges::min(m_wakes)}));
        }
        ensure(m_timetable.startOrder.size() == m_states.size(), "no tasks wait for each other in a circle");
        m_timetable.busiestLane = std::ranges::max(m_work);
        return std::move(m_timetable);
    }

private:
    struct State {
        Cycles ready{}; ///< When all that it depends on is done.
        std::uint32_t unfinished = 0; ///< Tasks that it still waits for.
        bool hasStarted = false;
    };

    /// The tasks of one engine whose inputs are there.
    struct Queue {
        MinHeap<Urgency> ready;
        MinHeap<Urgency> wanting; ///< Those that had no space when they arrived.
        const LaneCost* next = nullptr; ///< The cost of the task on top of `ready`.
    };

    /// What the task takes of an engine.
    const Cost& costOf(TaskId id) const
    {
        const Task& task = m_graph.tasks[id];
        return m_graph.costs[task.isTransfer() ? task.trigger : task.cost];
    }
    Cycles nextArrival() const { return m_arrivals.empty() ? never : m_arrivals.top().first; }

    void enqueue(TaskId task)
    {
        const bool hasSpace = m_occupancy.hasSpaceFor(task);
        const auto offer = [&](const LaneCost& cost, bool isAlternative) {
            const Urgency urgency(m_priorities[task], task, isAlternative);
            Queue& queue = m_queues[indexOf(cost.lane)];
            (hasSpace ? queue.ready : queue.wanting).push(urgency);
            if (hasSpace && queue.ready.top() == urgency)
                queue.next = &cost;
            wake(cost.lane);
        };
        const Cost& cost = costOf(task);
        offer(cost.preferred, false);
        if (cost.alternative)
            offer(*cost.alternative, true);
    }

    /// Has an engine look at its queue again, as soon as it could act on it.
    void wake(Lane lane)
    {
        const Queue& queue = m_queues[indexOf(lane)];
        m_wakes[indexOf(lane)] = queue.next || !queue.wanting.empty() ? m_resources.engine(lane).until : never;
    }

    void wakeThoseWantingSpace()
    {
        for (std::size_t lane = 0; lane < engineCount; ++lane) {
            if (!m_queues[lane].wanting.empty())
                wake(static_cast<Lane>(lane));
        }
    }

    void releaseSpace()
    {
        while (m_occupancy.nextRelease() <= m_now)
            m_occupancy.releaseNext();
        m_refused = {};
        wakeThoseWantingSpace();
    }

    /// Of those that can start now, if any.
    void startMostUrgent()
    {
        Queue* chosen = nullptr;
        for (std::size_t lane = 0; lane < engineCount; ++lane) {
            if (m_wakes[lane] > m_now)
                continue;
            Queue& queue = m_queues[lane];
            m_wakes[lane] = prepare(queue, static_cast<Lane>(lane));
            if (m_wakes[lane] <= m_now && (!chosen || queue.ready.top() < chosen->ready.top()))
                chosen = &queue;
        }
        if (chosen)
            start(*chosen);
    }

    /// A transfer that has yet to ask for its space runs ahead of its turn. It is triggered just in time, so that few
    /// of its kind stand before a more urgent one.
    Cycles earliestTriggerOf(TaskId id, bool hasSpace) const
    {
        const Task& task = m_graph.tasks[id];
        if (!task.isTransfer())
            return {};
        const Cycles free = m_resources.bottleneckOf(m_graph.costs[task.cost].preferred, task.dmaEngines()).until;
        return free - (hasSpace ? m_triggerLead : m_target.dmaLatency);
    }

    /// Returns when the engine's next task can start, or when the engine can next look for one. Space is asked for only
    /// when it could be used at once, and only for the most urgent task that wants some.
    Cycles prepare(Queue& queue, Lane lane)
    {
        if (!queue.wanting.empty() && (!queue.next || queue.wanting.top() < queue.ready.top())) {
            const TaskId task = queue.wanting.top().task();
            const Cycles free =
                std::max(m_resources.engine(lane).until, earliestTriggerOf(task, m_occupancy.hasSpaceFor(task)));
            if (free > m_now)
                return free;
            admit(queue, lane);
        }
        if (!queue.next)
            return never;
        return std::max(m_resources.bottleneckOf(*queue.next).until, earliestTriggerOf(queue.ready.top().task(), true));
    }

    void admit(Queue& queue, Lane lane)
    {
        const Urgency first = queue.wanting.top();
        if (!m_occupancy.hasSpaceFor(first.task())) {
            if (m_refused[indexOf(lane)] == first.task())
                return;
            if (!m_occupancy.requestSpaceFor(first.task())) {
                m_refused[indexOf(lane)] = first.task();
                return;
            }
        }
        queue.ready.push(first);
        queue.wanting.pop();
        dropStarted(queue);
    }

    void dropStarted(Queue& queue)
    {
        for (MinHeap<Urgency>* heap : {&queue.ready, &queue.wanting}) {
            while (!heap->empty() && m_states[heap->top().task()].hasStarted)
                heap->pop();
        }
        queue.next = nullptr;
        if (!queue.ready.empty()) {
            const Cost& cost = costOf(queue.ready.top().task());
            queue.next = queue.ready.top().isAlternative() ? &*cost.alternative : &cost.preferred;
        }
    }

    /// A task that was offered to the engine has started, there or elsewhere.
    void withdrawFrom(Lane lane)
    {
        dropStarted(m_queues[indexOf(lane)]);
        wake(lane);
    }

    /// Returns when it ends.
    Cycles queueTransfer(TaskId id, Cycles ready)
    {
        const Task& task = m_graph.tasks[id];
        const LaneCost& cost = m_graph.costs[task.cost].preferred;
        const auto [free, before] = m_resources.bottleneckOf(cost, task.dmaEngines());
        const Cycles start = std::max(ready, free);
        if (before.valid() && m_graph.tasks[before].onlyBringsData && m_priorities[id] < m_priorities[before]
            && !m_graph.dependents[id].empty()) {
            const Cycles unhindered = m_states[id].ready + (ready - m_now);
            m_timetable.behindEarlyLoads +=
                std::min(start - unhindered, m_graph.costs[m_graph.tasks[before].cost].preferred.busy);
        }
        m_resources.take(cost, task.dmaEngines(), {start + cost.busy, id}, m_target.dmaSpacing);
        m_work[indexOf(Lane::Dma)] +=
            cost.busy * task.dmaEngines().length() / dmaEnginesOf(0, partitionCount, m_target).length();
        return start + cost.busy;
    }

    void start(Queue& queue)
    {
        const TaskId id = queue.ready.top().task();
        const Task& task = m_graph.tasks[id];
        const LaneCost& cost = *queue.next;
        m_states[id].hasStarted = true;
        m_timetable.onAlternative[id] = queue.ready.top().isAlternative() ? 1 : 0;
        m_timetable.startOrder.push_back(id);
        Cycles end = m_now + cost.busy;
        m_resources.take(cost, {end, id});
        m_work[indexOf(cost.lane)] += cost.busy;
        const LaneCost& work = task.isTransfer() ? m_graph.costs[task.cost].preferred : cost;
        if (task.isTransfer())
            end = queueTransfer(id, end + cost.latency);
        m_timetable.end = std::max(m_timetable.end, end);

        withdrawFrom(costOf(id).preferred.lane);
        if (const std::optional<LaneCost>& alternative = costOf(id).alternative)
            withdrawFrom(alternative->lane);
        // The window of space moves on.
        if (!m_graph.opened[id].empty())
            wakeThoseWantingSpace();

        const Cycles available = end + work.latency;
        m_occupancy.start(id, m_now, available);
        for (const Dependence& dependence : m_graph.dependents[id]) {
            State& later = m_states[dependence.later];
            later.ready =
                std::max(later.ready, followsUnbidden(dependence, work.lane, dependence.lane) ? end : available);
            if (--later.unfinished == 0)
                m_arrivals.emplace(later.ready, dependence.later);
        }
    }

    const TaskGraph& m_graph;
    const Priorities& m_priorities;
    const Target& m_target;
    Cycles m_triggerLead;
    Timetable m_timetable;
    Resources<TaskId> m_resources;
    Occupancy m_occupancy;
    IdVector<TaskId, State> m_states;
    Cycles m_now;
    std::array<Queue, engineCount> m_queues;
    std::array<Cycles, engineCount> m_wakes; // No engine can start anything before this.
    std::array<TaskId, engineCount> m_refused; // Since the last release. Asking again cannot help.
    std::array<Cycles, laneCount> m_work;
    MinHeap<std::pair<Cycles, TaskId>> m_arrivals; // Tasks that will be ready at a known time.
};

} // namespace

Timetable listSchedule(const TaskGraph& graph, const Residencies& residencies, const Priorities& priorities,
                       const Target& target, const SchedulePolicy& policy, Room room, const std::stop_token& stop)
{
    return ListScheduler(graph, residencies, priorities, target, policy, room).run(stop);
}

} // namespace pga
