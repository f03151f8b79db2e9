#include "core/passes/profile/join.h"

#include "core/base/support/invariant.h"

namespace pga {
namespace {

template <typename IdType>
IdType shifted(IdType id, std::size_t by)
{
    return id.valid() ? IdType(id.value + by) : id;
}

/// How far the steps have counted each semaphore.
IdVector<SemaphoreId, std::uint32_t> countsAfter(const Program& program)
{
    IdVector<SemaphoreId, std::uint32_t> counts(program.semaphores.size());
    for (const Step& step : program.steps) {
        if (step.signal.semaphore.valid())
            counts[step.signal.semaphore] += step.signal.amount;
    }
    return counts;
}

void appendSteps(Program& whole, const Program& section, std::size_t instructionsBefore)
{
    const IdVector<SemaphoreId, std::uint32_t> counted = countsAfter(whole);
    std::optional<Wait> barrier;
    if (!whole.steps.empty()) {
        const Step& last = whole.steps[StepId(whole.steps.size() - 1)];
        ensure(last.instruction.value + 1 == instructionsBefore, "a section's barrier is its last step");
        barrier = {last.signal.semaphore, counted[last.signal.semaphore]};
    }
    std::array<bool, engineCount> hasBegun{};
    std::vector<Wait> waits;
    for (const StepId id : section.steps.ids()) {
        Step step = section.steps[id];
        step.instruction = shifted(step.instruction, instructionsBefore);
        step.spill = shifted(step.spill, whole.spills.size());
        waits.assign(section.waits[id].begin(), section.waits[id].end());
        for (Wait& wait : waits)
            wait.value += counted[wait.semaphore];
        if (barrier && !std::exchange(hasBegun[indexOf(laneOf(step.engine))], true))
            waits.push_back(*barrier);
        whole.add(step, waits);
    }
}

void appendLists(Lists<TaskId, ResidencyId>& whole, const Lists<TaskId, ResidencyId>& section, std::size_t before)
{
    for (const TaskId task : section.keys()) {
        for (const ResidencyId id : section[task])
            whole.append(shifted(id, before));
        whole.closeList();
    }
}

} // namespace

void append(Scheduled& whole, const Scheduled& section, const IdVector<TensorId, TensorId>& wholeTensors)
{
    Program& program = whole.program;
    const std::size_t instructions = whole.order.instructions.size();
    for (const InstructionId id : section.order.instructions)
        whole.order.instructions.add(shifted(id, instructions));
    for (const Position position : section.order.positions)
        whole.order.positions.add(shifted(position, instructions));
    for (const StepId step : section.firstSteps)
        whole.firstSteps.add(shifted(step, program.steps.size()));
    appendLists(whole.opened, section.opened, program.residencies.size());
    appendLists(whole.used, section.used, program.residencies.size());

    program.semaphores = section.program.semaphores;
    program.queues = section.program.queues;
    appendSteps(program, section.program, instructions);
    for (Spill spill : section.program.spills) {
        spill.tensor = wholeTensors[spill.tensor];
        program.spills.add(spill);
    }
    for (Residency residency : section.program.residencies) {
        residency.tensor = wholeTensors[residency.tensor];
        residency.first = shifted(residency.first, instructions);
        residency.last = shifted(residency.last, instructions);
        program.residencies.add(residency);
    }
    whole.peakSbuf = std::max(whole.peakSbuf, section.peakSbuf);
}

} // namespace pga
