#pragma once

#include "core/machine/cost/tensor_pace.h"
#include "core/passes/profile/task_graph.h"

namespace pga {

/// The engines, ports and DMA engines during a simulation: who has each, and until when.
class Machine {
public:
    struct Resource {
        Cycles freeAt;
        TaskId lastUser;
    };

    Machine(const TaskGraph& graph, const Target& target)
        : m_graph(graph)
        , m_pace(target)
        , m_dmaEngineCount(target.dmaEngines)
    {
    }

    Cycles freeAt(Lane lane) const { return m_lanes[indexOf(lane)].freeAt; }
    /// How long all DMA engines would take for what is triggered and has not started.
    Cycles dmaBacklog() const { return m_backlog; }
    /// The work so far of the lane that has had most.
    Cycles busiestLane() const { return std::ranges::max(m_work); }

    /// Of all that a task needs, what is free last.
    const Resource& bottleneckOf(TaskId task, const LaneCost& cost) const
    {
        const Resource* latest = &m_lanes[indexOf(cost.lane)];
        const auto consider = [&](const Resource& other) { latest = other.freeAt > latest->freeAt ? &other : latest; };
        if (isNarrow(cost)) {
            latest = &m_allDmaEngines;
            for (std::size_t engine = m_graph.tasks[task].firstEngine; engine < m_graph.tasks[task].endEngine; ++engine)
                consider(m_dmaEngines[engine]);
        }
        if (cost.usesSbufPort)
            consider(m_sbufPort);
        if (cost.usesPsumPort)
            consider(m_psumPort);
        return *latest;
    }

    /// Returns when it ends.
    Cycles start(TaskId task, const LaneCost& cost, Cycles now)
    {
        const Cycles busy = cost.lane == Lane::Tensor ? m_pace.run(now, cost.busy) : cost.busy;
        const Resource taken{now + busy, task};
        if (taken.freeAt > freeAt(cost.lane))
            m_lanes[indexOf(cost.lane)] = taken;
        if (cost.usesSbufPort)
            m_sbufPort = taken;
        if (cost.usesPsumPort)
            m_psumPort = taken;
        if (cost.lane == Lane::Dma)
            startTransfer(cost, taken);
        else
            m_work[indexOf(cost.lane)] += cost.busy;
        if (cost.lane == Lane::DmaTrigger)
            m_backlog += shareOfDma(m_graph.dependents[task].front().later);
        return taken.freeAt;
    }

private:
    static bool isNarrow(const LaneCost& cost) { return cost.lane == Lane::Dma && cost.partitions < partitionCount; }

    Cycles shareOfDma(TaskId transfer) const
    {
        const Task& task = m_graph.tasks[transfer];
        const LaneCost& cost = m_graph.costs[task.cost].preferred;
        return isNarrow(cost) ? cost.busy * (task.endEngine - task.firstEngine) / m_dmaEngineCount : cost.busy;
    }

    void startTransfer(const LaneCost& cost, Resource taken)
    {
        if (const Task& task = m_graph.tasks[taken.lastUser]; isNarrow(cost))
            std::fill(m_dmaEngines.begin() + task.firstEngine, m_dmaEngines.begin() + task.endEngine, taken);
        else
            m_allDmaEngines = taken;
        const Cycles share = shareOfDma(taken.lastUser);
        m_backlog -= share;
        m_work[indexOf(Lane::Dma)] += share;
    }

    const TaskGraph& m_graph;
    TensorPace m_pace;
    std::int64_t m_dmaEngineCount;
    std::array<Resource, laneCount> m_lanes;
    std::array<Cycles, laneCount> m_work;
    Resource m_allDmaEngines; // As the last transfer on all partitions left them.
    std::array<Resource, partitionCount> m_dmaEngines; // As narrower ones did.
    Resource m_sbufPort;
    Resource m_psumPort;
    Cycles m_backlog;
};

} // namespace pga
