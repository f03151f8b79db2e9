#include "core/passes/profile/list_scheduling.h"

#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/machine/program/resources.h"
#include "core/passes/profile/occupancy.h"
#include "core/passes/profile/rank_set.h"

namespace pga {
namespace {

class ListScheduler {
public:
    ListScheduler(const TaskGraph& graph, const Residencies& residencies, const Priorities& priorities,
                  const Target& target, const SchedulePolicy& policy, Room room)
        : m_graph(graph)
        , m_priorities(priorities)
        , m_target(target)
        , m_triggerLead(target.dmaLatency * policy.triggerLead / 100)
        , m_allDmaEngines(dmaEnginesOf(0, partitionCount, target).length())
        , m_occupancy(graph, residencies, priorities, policy, room, m_timetable)
        , m_states(graph.tasks.size())
    {
        rankTasks();
        for (Queue& queue : m_queues)
            queue = {RankSet(graph.tasks.size()), RankSet(graph.tasks.size())};
        m_timetable.onAlternative = IdSet<TaskId>(graph.tasks.size());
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
            while (m_arrivals.nextTime() <= m_now)
                enqueue(m_arrivals.take());
            if (m_occupancy.nextRelease() <= m_now)
                releaseSpace();
            startMostUrgent();
            m_now = std::max(m_now, nextEvent());
        }
        ensure(m_timetable.startOrder.size() == m_states.size(), "no tasks wait for each other in a circle");
        m_timetable.busiestLane = std::ranges::max(m_work);
        return std::move(m_timetable);
    }

private:
    struct State {
        Cycles ready{}; ///< When all that it depends on is done.
        std::uint32_t unfinished = 0; ///< Tasks that it still waits for.
        Rank rank;
    };

    /// The tasks of one engine whose inputs are there.
    struct Queue {
        RankSet ready;
        RankSet wanting; ///< Those that had no space when they arrived.
        const LaneCost* next = nullptr; ///< The cost of the first task in `ready`.
    };

    /// A counting sort by priority. Equal ones go by their index.
    void rankTasks()
    {
        std::vector<std::uint32_t> starts(m_states.size() + 1);
        for (const Position priority : m_priorities)
            ++starts[priority.value + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        m_tasks.resize(m_states.size());
        for (const TaskId task : m_states.ids()) {
            m_states[task].rank = Rank(starts[m_priorities[task].value]++);
            m_tasks[m_states[task].rank] = task;
        }
    }

    /// What the task takes of an engine.
    const Cost& costOf(TaskId id) const
    {
        const Task& task = m_graph.tasks[id];
        return m_graph.costs[task.isTransfer() ? task.trigger : task.cost];
    }
    const LaneCost& costOn(Lane lane, TaskId id) const
    {
        const Cost& cost = costOf(id);
        return cost.preferred.lane == lane ? cost.preferred : *cost.alternative;
    }

    Cycles nextEvent() const
    {
        std::int64_t next = std::min(m_arrivals.nextTime().value, m_occupancy.nextRelease().value);
        for (const Cycles wake : m_wakes)
            next = std::min(next, wake.value);
        return Cycles(next);
    }

    void enqueue(TaskId task)
    {
        const bool hasSpace = m_occupancy.hasSpaceFor(task);
        const Rank rank = m_states[task].rank;
        const auto offer = [&](const LaneCost& cost) {
            Queue& queue = m_queues[indexOf(cost.lane)];
            (hasSpace ? queue.ready : queue.wanting).insert(rank);
            if (queue.ready.first() == rank)
                queue.next = &cost;
            m_wakes[indexOf(cost.lane)] = m_resources.engine(cost.lane).until;
        };
        const Cost& cost = costOf(task);
        offer(cost.preferred);
        if (cost.alternative)
            offer(*cost.alternative);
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
        unsigned due = 0;
        for (std::size_t lane = 0; lane < engineCount; ++lane)
            due |= (m_wakes[lane].value <= m_now.value ? 1U : 0U) << lane;
        Queue* chosen = nullptr;
        for (; due != 0; due &= due - 1) {
            const auto lane = static_cast<std::size_t>(std::countr_zero(due));
            Queue& queue = m_queues[lane];
            m_wakes[lane] = prepare(queue, static_cast<Lane>(lane));
            if (m_wakes[lane] <= m_now && (!chosen || isMoreUrgent(queue, *chosen)))
                chosen = &queue;
        }
        if (chosen)
            start(*chosen);
    }

    /// A task that is first on two engines goes to the one that it prefers.
    bool isMoreUrgent(const Queue& queue, const Queue& other) const
    {
        const Rank rank = queue.ready.first();
        return rank == other.ready.first() ? queue.next == &costOf(m_tasks[rank]).preferred
                                           : rank < other.ready.first();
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
        if (queue.wanting.first() < queue.ready.first()) {
            const TaskId task = m_tasks[queue.wanting.first()];
            const bool hasSpace = m_occupancy.hasSpaceFor(task);
            const Cycles free = std::max(m_resources.engine(lane).until, earliestTriggerOf(task, hasSpace));
            if (free > m_now)
                return free;
            if (hasSpace || getsSpace(task, lane)) {
                queue.ready.insert(m_states[task].rank);
                queue.wanting.erase(m_states[task].rank);
                queue.next = &costOn(lane, task);
            }
        }
        if (!queue.next)
            return never;
        return std::max(m_resources.bottleneckOf(*queue.next).until,
                        earliestTriggerOf(m_tasks[queue.ready.first()], true));
    }

    bool getsSpace(TaskId task, Lane lane)
    {
        TaskId& refused = m_refused[indexOf(lane)];
        if (refused != task && m_occupancy.requestSpaceFor(task))
            return true;
        refused = task;
        return false;
    }

    /// A task that was offered to the engine has started, there or elsewhere.
    void withdrawFrom(Lane lane, Rank rank)
    {
        Queue& queue = m_queues[indexOf(lane)];
        queue.ready.erase(rank);
        queue.next = queue.ready.empty() ? nullptr : &costOn(lane, m_tasks[queue.ready.first()]);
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
        const std::int64_t engines = task.dmaEngines().length();
        m_work[indexOf(Lane::Dma)] += engines == m_allDmaEngines ? cost.busy : cost.busy * engines / m_allDmaEngines;
        return start + cost.busy;
    }

    void start(Queue& queue)
    {
        const Rank rank = queue.ready.first();
        const TaskId id = m_tasks[rank];
        const Task& task = m_graph.tasks[id];
        const Cost& choices = costOf(id);
        const LaneCost& cost = *queue.next;
        if (&cost != &choices.preferred)
            m_timetable.onAlternative.insert(id);
        m_timetable.startOrder.push_back(id);
        Cycles end = m_now + cost.busy;
        m_resources.take(cost, {end, id});
        m_work[indexOf(cost.lane)] += cost.busy;
        const LaneCost& work = task.isTransfer() ? m_graph.costs[task.cost].preferred : cost;
        if (task.isTransfer())
            end = queueTransfer(id, end + cost.latency);
        m_timetable.end = std::max(m_timetable.end, end);

        if (choices.alternative) {
            const Lane other = &cost == &choices.preferred ? choices.alternative->lane : choices.preferred.lane;
            m_queues[indexOf(other)].wanting.erase(rank);
            withdrawFrom(other, rank);
        }
        withdrawFrom(cost.lane, rank);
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
                m_arrivals.add(later.ready, dependence.later);
        }
    }

    const TaskGraph& m_graph;
    const Priorities& m_priorities;
    const Target& m_target;
    Cycles m_triggerLead;
    std::int64_t m_allDmaEngines;
    Timetable m_timetable;
    Resources<TaskId> m_resources;
    Occupancy m_occupancy;
    IdVector<TaskId, State> m_states;
    IdVector<Rank, TaskId> m_tasks;
    Cycles m_now;
    std::array<Queue, engineCount> m_queues;
    std::array<Cycles, engineCount> m_wakes; // No engine can start anything before this.
    std::array<TaskId, engineCount> m_refused; // Since the last release. Asking again cannot help.
    std::array<Cycles, laneCount> m_work;
    Agenda<TaskId> m_arrivals; // Tasks that will be ready at a known time.
};

} // namespace

Timetable listSchedule(const TaskGraph& graph, const Residencies& residencies, const Priorities& priorities,
                       const Target& target, const SchedulePolicy& policy, Room room, const std::stop_token& stop)
{
    return ListScheduler(graph, residencies, priorities, target, policy, room).run(stop);
}

} // namespace pga
