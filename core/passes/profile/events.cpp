#include "core/passes/profile/events.h"

#include "core/base/support/enum_names.h"
namespace pga {
namespace {

WaitCause causeOf(const Program& program, const StepRun& run)
{
    if (!run.blocker.valid())
        return WaitCause::None;
    const Step& blocker = program.steps[run.blocker];
    if (blocker.spill.valid())
        return WaitCause::Spill;
    if (run.waitedForSpace)
        return WaitCause::BufferSpace;
    if (blocker.isTrigger() || blocker.action == Action::Transfer)
        return WaitCause::Dma;
    return run.start > run.ready ? WaitCause::Engine : WaitCause::Data;
}

EventKind kindOf(const Program& program, const Step& step)
{
    if (step.spill.valid())
        return program.spills[step.spill].isSave ? EventKind::SpillSave : EventKind::SpillReload;
    return step.action == Action::LoadTable ? EventKind::TableLoad : EventKind::Instruction;
}

StepId triggerOf(const Program& program, StepId transfer)
{
    while (program.steps[transfer].action == Action::Transfer)
        --transfer.value;
    return transfer;
}

} // namespace

std::string_view nameOf(WaitCause cause)
{
    return enumNames<WaitCause>("nothing", "data", "engine", "DMA", "buffer space", "spill")[cause];
}

Lane laneOf(const Step& step)
{
    if (step.action == Action::Transfer)
        return Lane::Dma;
    return step.isTrigger() ? Lane::DmaTrigger : laneOf(step.engine);
}

bool isApproximated(const Program& program, const Execution& execution, StepId step)
{
    return execution.costOf(program.steps[step].isTrigger() ? StepId(step.value + 1) : step).approximated;
}

void reportEvents(const Program& program, const Execution& execution, ProfileListener& listener)
{
    listener.onRun(program, execution);
    IdVector<StepId, Cycles> critical(program.steps.size());
    execution.walkCriticalPath([&](StepId step, Cycles part) { critical[step] = part; });
    IdVector<StepId, EventId> eventOf(program.steps.size());
    std::array<Cycles, laneCount> idleSince{};
    for (std::size_t index = 0; index < execution.startOrder.size(); ++index) {
        const StepId id = execution.startOrder[index];
        const Step& step = program.steps[id];
        const StepRun& run = execution.runs[id];
        const WaitCause cause = causeOf(program, run);
        Cycles& laneEnd = idleSince[indexOf(laneOf(step))];
        const Cycles idle = std::max(run.start - laneEnd, Cycles(0));
        laneEnd = std::max(laneEnd, run.end);
        eventOf[id] = EventId(index);
        listener.onEvent({
            .kind = kindOf(program, step),
            .lane = laneOf(step),
            .engine = step.engine,
            .cause = cause,
            .approximated = isApproximated(program, execution, id),
            .instruction = step.instruction,
            .spilled = step.spill.valid() ? program.spills[step.spill].tensor : TensorId(),
            .waitedFor = run.blocker.valid() ? eventOf[run.blocker] : EventId(),
            .trigger = step.action == Action::Transfer ? eventOf[triggerOf(program, id)] : EventId(),
            .start = run.start,
            .end = run.end,
            .available = run.available,
            .waited = idle == Cycles() ? run.start - run.ready : idle,
            .critical = critical[id],
            .hbmBytes = execution.costOf(id).hbmBytes,
            .dmaEngines = {run.firstEngine, run.endEngine},
        });
    }
}

} // namespace pga
