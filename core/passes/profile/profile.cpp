#include "core/passes/profile/profile.h"

#include "core/base/analysis/module_stats.h"
#include "core/base/support/enum_names.h"
#include "core/passes/profile/simulation.h"

namespace pga {
namespace {

/// Calls visit(task, its part of the path), from the last task back to one that starts at time 0.
template <typename Visit>
void walkCriticalPath(const Schedule& schedule, const Visit& visit)
{
    Cycles until = schedule.end;
    for (TaskId task = schedule.last; task.valid(); task = schedule.runs[task].blocker)
        visit(task, std::exchange(until, schedule.runs[task].start) - schedule.runs[task].start);
}

/// A trigger is as approximate as the transfer that it starts.
bool isApproximated(const TaskGraph& graph, TaskId id)
{
    const Task& task = graph.tasks[id];
    return task.kind == EventKind::Instruction
        && graph.costs[graph.tasks[TaskId(task.instruction.value)].cost].approximated;
}

WaitCause causeOf(const TaskGraph& graph, const Schedule& schedule, TaskId task)
{
    const Run& run = schedule.runs[task];
    if (!run.blocker.valid())
        return WaitCause::None;
    if (graph.tasks[run.blocker].kind != EventKind::Instruction)
        return WaitCause::Spill;
    const bool wasQueued = run.start > run.ready;
    if (!wasQueued && run.waitedForSpace != 0)
        return WaitCause::BufferSpace;
    if (laneCostOf(graph, schedule, run.blocker).lane >= Lane::DmaTrigger)
        return WaitCause::Dma;
    return wasQueued ? WaitCause::Engine : WaitCause::Data;
}

void reportEvents(const TaskGraph& graph, const Schedule& schedule, const Variation& variation,
                  ProfileListener& listener)
{
    IdVector<TaskId, Cycles> critical(graph.tasks.size());
    walkCriticalPath(schedule, [&](TaskId task, Cycles part) { critical[task] = part; });
    IdVector<TaskId, EventId> eventOf(graph.tasks.size());
    std::array<Cycles, laneCount> idleSince{};
    for (std::size_t index = 0; index < schedule.startOrder.size(); ++index) {
        const TaskId id = schedule.startOrder[index];
        const Task& task = graph.tasks[id];
        const Run& run = schedule.runs[id];
        const LaneCost& cost = laneCostOf(graph, schedule, id);
        const Cycles end = run.start + cost.busy;
        Cycles& laneEnd = idleSince[indexOf(cost.lane)];
        const Cycles idle = std::max(run.start - laneEnd, Cycles(0));
        laneEnd = std::max(laneEnd, end);
        eventOf[id] = EventId(index);
        listener.onEvent({
            .kind = task.kind,
            .lane = cost.lane,
            .cause = causeOf(graph, schedule, id),
            .approximated = isApproximated(graph, id),
            .instruction = task.instruction,
            .spilled = task.spilled,
            .waitedFor = run.blocker.valid() ? eventOf[run.blocker] : EventId(),
            .start = run.start,
            .end = end,
            .available = end + variation.latencyOf(task, cost),
            .waited = run.start > run.ready ? run.start - run.ready : idle,
            .critical = critical[id],
            .hbmBytes = graph.costs[task.cost].hbmBytes,
            .dmaEngines = {task.firstEngine, task.endEngine},
        });
    }
}

void reportResidencies(const Allocation& allocation, const TaskGraph& graph, const Schedule& schedule,
                       ProfileListener& listener)
{
    IdVector<ResidencyId, Cycles> from(allocation.residencies.size(), schedule.end);
    for (const auto& [residency, task] : graph.firstUsers)
        from[residency] = std::min(from[residency], schedule.runs[task].start);
    for (const ResidencyId id : from.ids())
        listener.onResidency(allocation.residencies[id], from[id],
                             std::min(schedule.runs[graph.releases[id]].ready, schedule.end));
}

} // namespace

std::string_view nameOf(WaitCause cause)
{
    return enumNames<WaitCause>("nothing", "data", "engine", "DMA", "buffer space", "spill")[cause];
}

Score profile(const Analysis& analysis, const Target& target, const std::stop_token& stop, ProfileListener* listener)
{
    Score score{.reason = whyInfeasible(analysis.module, target),
                .launchOverhead = target.launch,
                .ioBytes = ioBytesOf(analysis)};
    if (!score.feasible())
        return score;

    const Allocation allocation = allocate(analysis, target, stop);
    const TaskGraph graph = buildTaskGraph(analysis, allocation, target, stop);
    const Variation variation(target);
    const Schedule schedule = simulate(graph, variation, stop);
    score.cycles = schedule.end;
    score.hbmBytes = graph.hbmBytes;
    score.spillBytes = graph.spillBytes;
    score.peakSbuf = allocation.peakSbuf;
    if (std::ranges::any_of(graph.costs, &Cost::approximated)) {
        walkCriticalPath(schedule, [&](TaskId task, Cycles part) {
            score.approximatedCycles += isApproximated(graph, task) ? part : Cycles();
        });
    }
    if (listener) {
        reportEvents(graph, schedule, variation, *listener);
        reportResidencies(allocation, graph, schedule, *listener);
    }
    return score;
}

} // namespace pga
