#include "core/passes/profile/simulation.h"

#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/passes/profile/machine.h"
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

class Simulator {
public:
    Simulator(const TaskGraph& graph, const Residencies& residencies, const Priorities& priorities,
              const Target& target, Room room)
        : m_graph(graph)
        , m_priorities(priorities)
        , m_variation(target)
        // Enough to keep the DMA engines busy until the next trigger takes effect, twice over.
        , m_backlogLimit(target.dmaLatency * 2)
        , m_machine(graph, target)
        , m_occupancy(graph, residencies, priorities, room, m_timetable)
    {
        m_runs.resize(graph.tasks.size());
        m_timetable.startOrder.reserve(graph.tasks.size());
        for (const TaskId task : graph.tasks.ids()) {
            m_runs[task].unfinished = graph.dependenceCounts[task];
            if (m_runs[task].unfinished == 0)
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
        ensure(m_timetable.startOrder.size() == m_runs.size(), "no tasks wait for each other in a circle");
        m_timetable.busiestLane = m_machine.busiestLane();
        return std::move(m_timetable);
    }

private:
    /// The tasks of one lane whose inputs are there.
    struct Queue {
        MinHeap<Urgency> ready;
        MinHeap<Urgency> wanting; ///< Those that had no space when they arrived.
        const LaneCost* next = nullptr; ///< The cost of the task on top of `ready`.
    };

    const Cost& costOf(TaskId task) const { return m_graph.costs[m_graph.tasks[task].cost]; }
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

    /// Has a lane look at its queue again, as soon as it could act on it.
    void wake(Lane lane)
    {
        const Queue& queue = m_queues[indexOf(lane)];
        const Cycles soonest = lane == Lane::Dma ? m_now : m_machine.freeAt(lane);
        m_wakes[indexOf(lane)] = queue.next || !queue.wanting.empty() ? soonest : never;
    }

    void wakeThoseWantingSpace()
    {
        for (std::size_t lane = 0; lane < laneCount; ++lane) {
            if (!m_queues[lane].wanting.empty())
                wake(static_cast<Lane>(lane));
        }
    }

    void releaseSpace()
    {
        while (m_occupancy.nextRelease() <= m_now)
            m_lastRelease = {m_now, m_occupancy.releaseNext()};
        m_refused = {};
        wakeThoseWantingSpace();
    }

    /// Of those that can start now, if any.
    void startMostUrgent()
    {
        Queue* chosen = nullptr;
        for (std::size_t lane = 0; lane < laneCount; ++lane) {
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

    /// Returns when the lane's next task can start, or when the lane can next look for one.
    Cycles prepare(Queue& queue, Lane lane)
    {
        if (!queue.wanting.empty()) {
            if (m_machine.freeAt(lane) > m_now)
                return m_machine.freeAt(lane);
            admit(queue, lane);
        }
        return queue.next ? m_machine.bottleneckOf(queue.ready.top().task(), *queue.next).freeAt : never;
    }

    /// Space is asked for only when the lane is free to use it, and only for the most urgent task that wants some.
    void admit(Queue& queue, Lane lane)
    {
        const Urgency first = queue.wanting.top();
        if (queue.next && queue.ready.top() < first)
            return;
        if (!m_occupancy.hasSpaceFor(first.task())) {
            const bool wouldOnlyWait = lane == Lane::DmaTrigger && m_machine.dmaBacklog() > m_backlogLimit;
            if (wouldOnlyWait || m_refused[indexOf(lane)] == first.task())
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
            while (!heap->empty() && m_runs[heap->top().task()].started != 0)
                heap->pop();
        }
        queue.next = nullptr;
        if (!queue.ready.empty()) {
            const Cost& cost = costOf(queue.ready.top().task());
            queue.next = queue.ready.top().isAlternative() ? &*cost.alternative : &cost.preferred;
        }
    }

    /// A task that was offered to the lane has started, there or elsewhere.
    void withdrawFrom(Lane lane)
    {
        dropStarted(m_queues[indexOf(lane)]);
        wake(lane);
    }

    void start(Queue& queue)
    {
        const TaskId task = queue.ready.top().task();
        const LaneCost& cost = *queue.next;
        Run& run = m_runs[task];
        if (m_now > run.ready)
            blame(task, cost);
        run.start = m_now;
        run.end = m_machine.start(task, cost, m_now);
        run.started = 1;
        run.onAlternative = queue.ready.top().isAlternative() ? 1 : 0;
        m_timetable.startOrder.push_back(task);
        if (run.end > m_timetable.end) {
            m_timetable.end = run.end;
            m_timetable.last = task;
        }
        withdrawFrom(costOf(task).preferred.lane);
        if (const std::optional<LaneCost>& alternative = costOf(task).alternative)
            withdrawFrom(alternative->lane);
        // The window of space moves on, or the backlog shrinks.
        if (!m_graph.opened[task].empty() || cost.lane == Lane::Dma)
            wakeThoseWantingSpace();

        const Cycles available = run.end + latencyOf(task, cost, m_variation);
        m_occupancy.start(task, m_now, available);
        for (const Dependence& dependence : m_graph.dependents[task])
            satisfy(dependence, dependence.lane == cost.lane ? run.end + cost.ownLatency : available, task);
    }

    /// For a task that starts later than its inputs came: its lane was busy, space came free only now, or else the
    /// task that has just started stood in its way.
    void blame(TaskId task, const LaneCost& cost)
    {
        const Machine::Resource& bottleneck = m_machine.bottleneckOf(task, cost);
        const bool gotSpace = m_lastRelease.freeAt == m_now && !m_graph.opened[task].empty();
        Run& run = m_runs[task];
        run.waitedForSpace = bottleneck.freeAt < m_now && gotSpace ? 1 : 0;
        if (bottleneck.freeAt == m_now)
            run.blocker = bottleneck.lastUser;
        else
            run.blocker = gotSpace ? m_lastRelease.lastUser : m_timetable.startOrder.back();
    }

    void satisfy(const Dependence& dependence, Cycles time, TaskId by)
    {
        Run& run = m_runs[dependence.later];
        // Ties go by the tasks and not by the order of the edges, which differs once a module has been through a file.
        if (time > run.ready
            || (time == run.ready && (by < run.blocker || (by == run.blocker && !dependence.isForSpace)))) {
            run.ready = time;
            run.blocker = by;
            run.waitedForSpace = dependence.isForSpace ? 1 : 0;
        }
        run.unfinished -= 1U;
        if (run.unfinished == 0)
            m_arrivals.emplace(run.ready, dependence.later);
    }

    const TaskGraph& m_graph;
    const Priorities& m_priorities;
    Variation m_variation;
    Cycles m_backlogLimit; // Past it, a load that is not due would only hold space while it waits.
    Timetable m_timetable;
    IdVector<TaskId, Run>& m_runs = m_timetable.runs;
    Machine m_machine;
    Occupancy m_occupancy;
    Cycles m_now;
    std::array<Queue, laneCount> m_queues;
    std::array<Cycles, laneCount> m_wakes; // No lane can start anything before this.
    std::array<TaskId, laneCount> m_refused; // Since the last release. Asking again cannot help.
    Machine::Resource m_lastRelease;
    MinHeap<std::pair<Cycles, TaskId>> m_arrivals; // Tasks that will be ready at a known time.
};

} // namespace

Timetable simulate(const TaskGraph& graph, const Residencies& residencies, const Priorities& priorities,
                   const Target& target, Room room, const std::stop_token& stop)
{
    return Simulator(graph, residencies, priorities, target, room).run(stop);
}

} // namespace pga
