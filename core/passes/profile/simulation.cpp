#include "core/passes/profile/simulation.h"

#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"

#include <queue>

namespace pga {
namespace {

template <typename Value>
using MinHeap = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

constexpr Cycles never(std::numeric_limits<std::int64_t>::max());

class Simulator {
public:
    Simulator(const TaskGraph& graph, const Variation& variation)
        : m_graph(graph)
        , m_variation(variation)
        , m_runs(m_schedule.runs)
    {
        m_runs.resize(graph.tasks.size());
        m_schedule.startOrder.reserve(graph.tasks.size());
        for (const TaskId task : graph.tasks.ids()) {
            for (const Dependence& dependence : graph.dependents[task])
                ++m_runs[dependence.later].unfinished;
        }
        for (const TaskId task : graph.tasks.ids()) {
            if (m_runs[task].unfinished != 0)
                continue;
            ensure(!isJoin(task), "every join has something to wait for");
            enqueue(task);
        }
    }

    Schedule run(const std::stop_token& stop) &&
    {
        while (true) {
            throwIfStopped(stop);
            const Choice choice = earliestStart();
            if (!m_arrivals.empty() && m_arrivals.top().first <= choice.time) {
                m_now = std::max(m_now, m_arrivals.top().first);
                for (; !m_arrivals.empty() && m_arrivals.top().first <= m_now; m_arrivals.pop())
                    enqueue(m_arrivals.top().second);
            } else if (choice.time != never) {
                start(choice);
            } else {
                ensure(std::ranges::all_of(m_runs, [](const Run& run) { return run.unfinished == 0; }),
                       "no tasks wait for each other in a circle");
                return std::move(m_schedule);
            }
        }
    }

private:
    /// Instruction, task and "is the alternative", from the highest bits down. Less is more urgent.
    using Urgency = std::uint64_t;

    static TaskId taskOf(Urgency urgency) { return TaskId((urgency & 0xFFFFFFFFU) >> 1U); }
    static bool isAlternative(Urgency urgency) { return (urgency & 1U) != 0; }

    struct Resource {
        Cycles freeAt;
        TaskId lastUser;
    };

    struct LaneState {
        Resource resource;
        MinHeap<Urgency> ready;
        const LaneCost* next = nullptr; ///< The cost of the task on top of `ready`.
    };

    struct Choice {
        Cycles time = never;
        Urgency urgency = 0;
        LaneState* lane = nullptr;
    };

    LaneState& stateOf(Lane lane) { return m_lanes[static_cast<std::size_t>(lane)]; }
    const Cost& costOf(TaskId task) const { return m_graph.costs[m_graph.tasks[task].cost]; }

    void enqueue(TaskId task)
    {
        const Urgency urgency = Urgency{m_variation.rankOf(m_graph.tasks[task], costOf(task).preferred.lane)} << 32U
            | Urgency{task.value} << 1U;
        const auto offer = [&](const LaneCost& cost, Urgency key) {
            LaneState& lane = stateOf(cost.lane);
            lane.ready.push(key);
            if (lane.ready.top() == key)
                lane.next = &cost;
        };
        const Cost& cost = costOf(task);
        offer(cost.preferred, urgency);
        if (cost.alternative)
            offer(*cost.alternative, urgency | 1U);
    }

    void dropStarted(LaneState& lane)
    {
        while (!lane.ready.empty() && m_runs[taskOf(lane.ready.top())].started != 0)
            lane.ready.pop();
        lane.next = nullptr;
        if (!lane.ready.empty()) {
            const Cost& cost = costOf(taskOf(lane.ready.top()));
            lane.next = isAlternative(lane.ready.top()) ? &*cost.alternative : &cost.preferred;
        }
    }

    const Resource& busiestEngineOf(const Task& transfer) const
    {
        const Resource* latest = &m_allDmaEngines;
        for (std::size_t engine = transfer.firstEngine; engine < transfer.endEngine; ++engine) {
            if (m_dmaEngines[engine].freeAt > latest->freeAt)
                latest = &m_dmaEngines[engine];
        }
        return *latest;
    }

    /// Of the lane and the ports that its next task needs, the one that is free last.
    const Resource& bottleneckOf(const LaneState& lane) const
    {
        if (lane.next->lane == Lane::Dma && lane.next->partitions < partitionCount)
            return busiestEngineOf(m_graph.tasks[taskOf(lane.ready.top())]);
        const Resource* latest = &lane.resource;
        if (lane.next->usesSbufPort && m_sbufPort.freeAt > latest->freeAt)
            latest = &m_sbufPort;
        if (lane.next->usesPsumPort && m_psumPort.freeAt > latest->freeAt)
            latest = &m_psumPort;
        return *latest;
    }

    Choice earliestStart()
    {
        Choice best;
        for (LaneState& lane : m_lanes) {
            if (!lane.next)
                continue;
            const Cycles time = std::max(m_now, bottleneckOf(lane).freeAt);
            if (time < best.time || (time == best.time && lane.ready.top() < best.urgency))
                best = {time, lane.ready.top(), &lane};
        }
        return best;
    }

    void start(const Choice& choice)
    {
        const TaskId task = taskOf(choice.urgency);
        const LaneCost& cost = *choice.lane->next;
        Run& run = m_runs[task];
        if (choice.time > run.ready) {
            // A task that came to the top only now was held up by the one that has just left it.
            const Resource& bottleneck = bottleneckOf(*choice.lane);
            run.blocker = bottleneck.freeAt == choice.time ? bottleneck.lastUser : m_schedule.startOrder.back();
        }
        m_now = run.start = choice.time;
        run.started = 1;
        run.onAlternative = isAlternative(choice.urgency) ? 1 : 0;
        m_schedule.startOrder.push_back(task);

        const Resource taken{m_now + cost.busy, task};
        if (taken.freeAt > choice.lane->resource.freeAt)
            choice.lane->resource = taken;
        if (cost.partitions == partitionCount)
            m_allDmaEngines = taken;
        else if (const Task& transfer = m_graph.tasks[task]; cost.partitions > 0)
            std::fill(m_dmaEngines.begin() + transfer.firstEngine, m_dmaEngines.begin() + transfer.endEngine, taken);
        if (cost.usesSbufPort)
            m_sbufPort = taken;
        if (cost.usesPsumPort)
            m_psumPort = taken;
        if (taken.freeAt > m_schedule.end) {
            m_schedule.end = taken.freeAt;
            m_schedule.last = task;
        }
        dropStarted(stateOf(costOf(task).preferred.lane));
        if (costOf(task).alternative)
            dropStarted(stateOf(costOf(task).alternative->lane));
        release(task, cost);
    }

    void release(TaskId task, const LaneCost& cost)
    {
        const Cycles end = m_now + cost.busy;
        const Cycles available = end + m_variation.latencyOf(m_graph.tasks[task], cost);
        for (const Dependence& dependence : m_graph.dependents[task]) {
            // Matmuls follow each other through the array without waiting for it to drain.
            const bool isPipelined = cost.lane == Lane::Tensor && !isJoin(dependence.later)
                && costOf(dependence.later).preferred.lane == Lane::Tensor;
            satisfy(dependence, isPipelined ? end : available, task);
        }
        while (!m_finishedJoins.empty()) {
            const TaskId join = m_finishedJoins.back();
            m_finishedJoins.pop_back();
            for (const Dependence& dependence : m_graph.dependents[join])
                satisfy(dependence, m_runs[join].ready, m_runs[join].blocker);
        }
    }

    bool isJoin(TaskId task) const { return !m_graph.tasks[task].cost.valid(); }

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
        if (run.unfinished != 0)
            return;
        if (isJoin(dependence.later))
            m_finishedJoins.push_back(dependence.later);
        else
            m_arrivals.emplace(run.ready, dependence.later);
    }

    const TaskGraph& m_graph;
    Variation m_variation;
    Schedule m_schedule;
    IdVector<TaskId, Run>& m_runs;
    Cycles m_now;
    std::array<LaneState, laneCount> m_lanes;
    Resource m_allDmaEngines; // As the last transfer on all partitions left them.
    std::array<Resource, partitionCount> m_dmaEngines; // As narrower ones did.
    Resource m_sbufPort;
    Resource m_psumPort;
    MinHeap<std::pair<Cycles, TaskId>> m_arrivals; // Tasks that will be ready at a known time.
    std::vector<TaskId> m_finishedJoins;
};

} // namespace

Schedule simulate(const TaskGraph& graph, const Variation& variation, const std::stop_token& stop)
{
    return Simulator(graph, variation).run(stop);
}

} // namespace pga
