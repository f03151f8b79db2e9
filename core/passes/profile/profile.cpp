#include "core/passes/profile/profile.h"

#include "core/base/analysis/module_stats.h"
#include "core/passes/profile/allocation.h"
#include "core/passes/profile/hbm_use.h"
#include "core/passes/profile/scheduler.h"

namespace pga {
namespace {

void addRun(Score& score, const Program& program, const Execution& execution, ProfileListener* listener)
{
    score.cycles = execution.end;
    score.hbmBytes = execution.hbmBytes;
    score.spillBytes = execution.spillBytes;
    if (std::ranges::any_of(execution.costs, &Cost::approximated)) {
        execution.walkCriticalPath([&](StepId step, Cycles part) {
            score.approximatedCycles += isApproximated(program, execution, step) ? part : Cycles();
        });
    }
    if (listener)
        reportEvents(program, execution, *listener);
}

void reportResidencies(const Scheduled& scheduled, const Execution& execution, ProfileListener& listener)
{
    const Program& program = scheduled.program;
    IdVector<ResidencyId, Life> lives(program.residencies.size());
    for (const TaskId task : scheduled.firstSteps.ids()) {
        const StepId first = scheduled.firstSteps[task];
        const StepId last(first.value + (program.steps[first].isTrigger() ? 1 : 0));
        for (const ResidencyId id : scheduled.opened[task])
            lives[id].from = std::min(lives[id].from, execution.runs[first].start);
        for (const ResidencyId id : scheduled.used[task])
            lives[id].until = std::max(lives[id].until, execution.runs[last].end);
    }
    listener.onOrder(scheduled.order.instructions);
    for (const ResidencyId id : lives.ids())
        listener.onResidency(program.residencies[id], lives[id].from, lives[id].until);
}

} // namespace

Score unrunScore(const Analysis& analysis, const Target& target, std::string reason)
{
    return {.reason = std::move(reason),
            .launchOverhead = target.launch,
            .ioBytes = ioBytesOf(analysis),
            .peakHbm = residentHbmOf(analysis.module),
            .hbmCapacity = target.hbmOfACore(),
            .chipItems = target.cores * analysis.module.tables->items};
}

Score profile(const Analysis& analysis, const Target& target, const std::stop_token& stop, ProfileListener* listener)
{
    Score score = unrunScore(analysis, target, whyInfeasible(analysis.module, target));
    if (!score.feasible())
        return score;
    const Scheduled scheduled = schedule(analysis, target, SchedulePolicy(), stop);
    const Program& program = scheduled.program;
    const Execution execution = execute(analysis.module, program, target, stop);
    score.peakSbuf = scheduled.peakSbuf;
    score.peakHbm += scheduled.peakScratchHbm;
    addRun(score, program, execution, listener);
    if (listener)
        reportResidencies(scheduled, execution, *listener);
    return score;
}

Score replay(const Analysis& analysis, const Program& program, const Target& target, const std::stop_token& stop,
             ProfileListener* listener)
{
    const Module& module = analysis.module;
    Score score = unrunScore(analysis, target, whyOutOfReach(program, target));
    if (!score.feasible())
        return score;
    score.peakSbuf = addressedBytesOf(program, Memory::Sbuf);
    const Execution execution = execute(module, program, target, stop);
    Order order{.instructions = {},
                .positions = IdVector<InstructionId, Position>(module.instructions.size(), Position(0))};
    for (const StepId step : execution.startOrder)
        order.positions[program.steps[step].instruction] = order.instructions.add(program.steps[step].instruction);
    score.peakHbm += peakScratchHbmOf(analysis, order, program);
    addRun(score, program, execution, listener);
    return score;
}

} // namespace pga
