#include "core/passes/profile/profile.h"

#include "core/base/analysis/module_stats.h"
#include "core/base/support/enum_names.h"
#include "core/passes/profile/allocation.h"
#include "core/passes/profile/hbm_use.h"
#include "core/passes/profile/scheduler.h"

namespace pga {
namespace {

/// A trigger is as approximate as the transfer that it starts.
bool isApproximated(const TaskGraph& graph, TaskId id)
{
    const Task& task = graph.tasks[id];
    return task.kind == EventKind::Instruction
        && graph.costs[graph.tasks[TaskId(task.instruction.value)].cost].approximated;
}

WaitCause causeOf(const TaskGraph& graph, const Timetable& timetable, TaskId task)
{
    const Run& run = timetable.runs[task];
    if (!run.blocker.valid())
        return WaitCause::None;
    if (graph.tasks[run.blocker].kind != EventKind::Instruction)
        return WaitCause::Spill;
    if (run.waitedForSpace != 0)
        return WaitCause::BufferSpace;
    if (laneCostOf(graph, timetable, run.blocker).lane >= Lane::DmaTrigger)
        return WaitCause::Dma;
    return run.start > run.ready ? WaitCause::Engine : WaitCause::Data;
}

void reportEvents(const TaskGraph& graph, const Timetable& timetable, const Variation& variation,
                  ProfileListener& listener)
{
    IdVector<TaskId, Cycles> critical(graph.tasks.size());
    walkCriticalPath(timetable, [&](TaskId task, Cycles part) { critical[task] = part; });
    IdVector<TaskId, EventId> eventOf(graph.tasks.size());
    std::array<Cycles, laneCount> idleSince{};
    for (std::size_t index = 0; index < timetable.startOrder.size(); ++index) {
        const TaskId id = timetable.startOrder[index];
        const Task& task = graph.tasks[id];
        const Run& run = timetable.runs[id];
        const LaneCost& cost = laneCostOf(graph, timetable, id);
        const Cycles end = run.end;
        Cycles& laneEnd = idleSince[indexOf(cost.lane)];
        const Cycles idle = std::max(run.start - laneEnd, Cycles(0));
        laneEnd = std::max(laneEnd, end);
        eventOf[id] = EventId(index);
        listener.onEvent({
            .kind = task.kind,
            .lane = cost.lane,
            .cause = causeOf(graph, timetable, id),
            .approximated = isApproximated(graph, id),
            .instruction = task.instruction,
            .spilled = task.spilled,
            .waitedFor = run.blocker.valid() ? eventOf[run.blocker] : EventId(),
            .start = run.start,
            .end = end,
            .available = end + latencyOf(id, cost, variation),
            .waited = run.start > run.ready && run.waitedForSpace == 0 ? run.start - run.ready : idle,
            .critical = critical[id],
            .hbmBytes = graph.costs[task.cost].hbmBytes,
            .dmaEngines = {task.firstEngine, task.endEngine},
        });
    }
}

void reportResidencies(const Order& order, const Residencies& residencies, const Timetable& timetable,
                       ProfileListener& listener)
{
    listener.onOrder(order.instructions);
    for (const ResidencyId id : residencies.ids())
        listener.onResidency(residencies[id], timetable.lives[id].from,
                             std::min(timetable.lives[id].until, timetable.end));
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
                .ioBytes = ioBytesOf(analysis),
                .peakHbm = residentHbmOf(analysis.module),
                .hbmCapacity = target.hbmOfACore(),
                .chipItems = target.cores * analysis.module.tables->items};
    if (!score.feasible())
        return score;

    const Variation variation(target);
    const Order order = orderByNeed(analysis, variation);
    const auto [spills, graph, timetable] = scheduleAndAllocate(analysis, order, target, stop);
    score.cycles = timetable.end;
    score.hbmBytes = graph.hbmBytes;
    score.spillBytes = graph.spillBytes;
    score.peakSbuf = spills.peak.sbuf;
    score.peakHbm += peakScratchHbmOf(analysis, order, graph);
    if (std::ranges::any_of(graph.costs, &Cost::approximated)) {
        walkCriticalPath(timetable, [&](TaskId task, Cycles part) {
            score.approximatedCycles += isApproximated(graph, task) ? part : Cycles();
        });
    }
    if (listener) {
        reportEvents(graph, timetable, variation, *listener);
        reportResidencies(order, spills.residencies, timetable, *listener);
    }
    return score;
}

} // namespace pga
