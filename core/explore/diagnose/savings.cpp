// Activations may lie on 96% of the critical path while the matmuls beside them are busy for 86% of the run. Without
// the activations the run is then only 13% shorter, which no share of the first run shows. So the machine runs the
// program again, with the time of that cause taken out of each step.
//
// Say that a transfer on 32 partitions takes 500 cycles: 100 for its traffic, 300 for idle partitions and 100 for short
// runs. Without the idle partitions it takes 200.
//
// Four costs are a want of hardware: of bandwidth, of matmul rate, of pace in float32, and of SBUF. For those, the
// target gets plenty of it instead.
//
// Without a large cost the best order is another, and keeping the old one hid up to three quarters of the gain. So the
// module is then scheduled anew. That takes as long as ten runs of the machine, which is why small costs keep the
// order.

#include "core/explore/diagnose/savings.h"

#include "core/base/support/stop.h"
#include "core/machine/target/constants.h"
#include "core/passes/profile/scheduler.h"

#include <algorithm>
#include <cmath>

namespace pga {
namespace {

constexpr Relief wholly{.busy = 0, .latency = 0};
/// The share of the run from which a cause is worth a new schedule.
constexpr double worthReordering = 0.06;

/// Nothing unless the cause is a want of hardware.
std::optional<Target> targetWithout(Cause cause, const Study& study)
{
    Target target = study.target();
    if (cause == Cause::Traffic)
        target.dmaEngineRate = target.dmaEngineRate * plenty;
    else if (cause == Cause::Matmuls)
        constantWithKey("peak_rate")->access.write(target, peakTeraflopsOf(DType::BFloat16, target) * plenty);
    else if (cause == Cause::Float32Matmuls)
        target.matmulFloat32Factor = 1;
    else if (cause == Cause::Spills && study.compiled() == nullptr)
        target.sbufBytes = target.sbufBytes * plenty;
    else
        return std::nullopt;
    return target;
}

std::uint16_t shareKept(Cycles removed, Cycles of)
{
    const double kept = 1 - std::clamp(ratio(removed, std::max(of, Cycles(1))), 0.0, 1.0);
    return static_cast<std::uint16_t>(std::lround(kept * Relief::whole));
}

/// `causes` divide the time that a step was busy, of which `atFullPace` is its own cost. A cold Tensor engine adds the
/// rest.
Relief reliefFrom(Cause cause, const CyclesByCause& causes, Cycles busy, Cycles atFullPace)
{
    if (cause == Cause::Overheads)
        return {shareKept(causes[cause] - (busy - atFullPace), atFullPace), 0};
    if (cause == Cause::IdlePartitions || cause == Cause::ShortRuns || causes[cause] == Cycles())
        return {shareKept(causes[cause], atFullPace)};
    // Work that is not done takes its overheads and its idle partitions with it.
    const Cycles work = busy - causes[Cause::Overheads] - causes[Cause::IdlePartitions] - causes[Cause::ShortRuns];
    const std::uint16_t kept = shareKept(causes[cause], work);
    return {kept, kept};
}

/// Of the causes among `spared`, in one pass over the events. The others get no relief yet.
std::vector<Reliefs> reliefsFromCauses(const Inspection& inspection, const std::vector<Spared>& spared,
                                       const std::stop_token& stop)
{
    const Execution& first = inspection.execution;
    std::vector<Reliefs> reliefs(spared.size(), Reliefs(first.runs.size()));
    for (const EventId id : inspection.timeline.events.ids()) {
        throwIfStopped(stop);
        const Event& event = inspection.timeline.events[id];
        const StepId step = first.startOrder[id.value];
        const Cycles busy = event.end - event.start;
        const Cycles atFullPace = event.lane == Lane::Tensor ? std::min(first.costOf(step).preferred.busy, busy) : busy;
        const CyclesByCause causes = causesIn(inspection, event, busy);
        for (std::size_t index = 0; index < spared.size(); ++index) {
            const auto* cause = std::get_if<Cause>(&spared[index]);
            if (cause == nullptr)
                continue;
            const Relief relief = reliefFrom(*cause, causes, busy, atFullPace);
            reliefs[index][step] = relief;
            if (event.trigger.valid() && *cause != Cause::Overheads)
                reliefs[index][first.startOrder[event.trigger.value]] = relief.ofItsTrigger();
        }
    }
    return reliefs;
}

Saving savingIn(const Program& program, const Execution& relieved, const Inspection& inspection)
{
    std::array<Cycles, laneCount> busy{};
    std::array<Cycles, laneCount> until{};
    for (const StepId step : relieved.startOrder) {
        const StepRun& run = relieved.runs[step];
        const std::size_t lane = indexOf(laneOf(program.steps[step]));
        busy[lane] += std::max(run.end - std::max(run.start, until[lane]), Cycles());
        until[lane] = std::max(until[lane], run.end);
    }
    const auto* busiest = std::ranges::max_element(busy);
    return {std::max(inspection.score.cycles - relieved.end, Cycles()), static_cast<Lane>(busiest - busy.begin()),
            ratio(*busiest, std::max(relieved.end, Cycles(1)))};
}

bool isOwnWork(const Step& step)
{
    return step.instruction.valid() && !step.spill.valid() && step.action != Action::LoadTable;
}

/// `reliefs` are of the inspected program's steps, and there may be none. Spills keep their costs.
Saving savingInNewOrder(const Inspection& inspection, const Target& target, const Reliefs& reliefs,
                        const std::stop_token& stop)
{
    const Module& module = *inspection.module;
    InstructionReliefs byInstruction(reliefs.empty() ? 0 : module.instructions.size());
    for (const StepId id : reliefs.ids()) {
        if (const Step& step = inspection.program.steps[id]; isOwnWork(step) && !step.isTrigger())
            byInstruction[step.instruction] = reliefs[id];
    }
    const Analysis& analysis = inspection.analysis ? *inspection.analysis : inspection.study.analysis();
    const Program program = schedule(analysis, target, SchedulePolicy(), stop, byInstruction).program;
    Reliefs byStep(reliefs.empty() ? 0 : program.steps.size());
    for (const StepId id : byStep.ids()) {
        if (const Step& step = program.steps[id]; isOwnWork(step))
            byStep[id] =
                step.isTrigger() ? byInstruction[step.instruction].ofItsTrigger() : byInstruction[step.instruction];
    }
    return savingIn(program, execute(module, program, target, stop, byStep), inspection);
}

Saving savingInSameOrder(const Inspection& inspection, const Target& target, const Reliefs& reliefs,
                         const std::stop_token& stop)
{
    return savingIn(inspection.program, execute(*inspection.module, inspection.program, target, stop, reliefs),
                    inspection);
}

Saving savingWithout(Cause cause, const Reliefs& reliefs, const Inspection& inspection, const std::stop_token& stop)
{
    const bool canReorder = inspection.study.compiled() == nullptr;
    if (const std::optional<Target> better = targetWithout(cause, inspection.study))
        return (canReorder ? savingInNewOrder : savingInSameOrder)(inspection, *better, {}, stop);
    Target target = inspection.study.target();
    // Spills and tables have overheads too, which only the steps of this program can be spared.
    if (cause == Cause::Overheads) {
        target.tensorColdPace = 100;
        return savingInSameOrder(inspection, target, reliefs, stop);
    }
    const OperatorCosts& all = inspection.totalCosts();
    const bool isLarge = inspection.shareOf(std::max(all.criticalBy[cause], all.exposedBy[cause])) >= worthReordering;
    return (canReorder && isLarge ? savingInNewOrder : savingInSameOrder)(inspection, target, reliefs, stop);
}

} // namespace

std::vector<Saving> savingsOf(const Inspection& inspection, const std::vector<Spared>& spared, Executor& executor,
                              const std::stop_token& stop)
{
    std::vector<Reliefs> reliefs = reliefsFromCauses(inspection, spared, stop);
    std::vector<Saving> savings(spared.size());
    const auto runWithout = [&](std::size_t index, const std::stop_token& halt) {
        if (const auto* cause = std::get_if<Cause>(&spared[index])) {
            savings[index] = savingWithout(*cause, reliefs[index], inspection, halt);
            return;
        }
        for (const ModelOperatorId id : std::get<std::vector<ModelOperatorId>>(spared[index])) {
            for (const EventId event : inspection.operators.eventsOf[id])
                reliefs[index][inspection.execution.startOrder[event.value]] = wholly;
        }
        savings[index] = savingInSameOrder(inspection, inspection.study.target(), reliefs[index], halt);
    };
    executor.forEach(spared.size(), runWithout, stop);
    return savings;
}

} // namespace pga
