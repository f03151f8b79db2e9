#include "core/output/report/program_report.h"

#include "core/base/support/printable.h"
#include "core/explore/inspect/listing.h"
#include "core/machine/cost/lane.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pga {
namespace {

std::string transferText(const Module& module, const Program& program, const Step& step)
{
    if (!step.spill.valid() || !module.tensors[program.spills[step.spill].tensor].onChip())
        return codeOf(module, step.instruction);
    const Spill& spill = program.spills[step.spill];
    return fmt::format("spill {} of {} bytes of {}", spill.isSave ? "save" : "reload", spill.bytes.value,
                       module.nameOf(spill.tensor));
}

std::string actionText(const Module& module, const Program& program, const Step& step)
{
    switch (step.action) {
    case Action::Run:
        return codeOf(module, step.instruction);
    case Action::LoadTable:
        return "load table";
    case Action::Trigger:
        return "trigger";
    case Action::StaticTrigger:
        return "static trigger";
    case Action::Transfer:
        return fmt::format("  {}: {}", program.queues[step.queue], transferText(module, program, step));
    case Action::Synchronise:
        break;
    }
    return {};
}

std::string stepText(const Module& module, const Program& program, StepId id)
{
    const Step& step = program.steps[id];
    std::vector<std::string> parts;
    for (const Wait& wait : program.waits[id])
        parts.push_back(fmt::format("wait {} >= {}{}", program.semaphores[wait.semaphore], wait.value,
                                    wait.isForSpace ? " for space" : ""));
    if (step.action != Action::Synchronise)
        parts.push_back(actionText(module, program, step));
    if (step.signal.semaphore.valid())
        parts.push_back(fmt::format("signal {} + {}", program.semaphores[step.signal.semaphore], step.signal.amount));
    return fmt::format("{}  {}", step.instruction.valid() ? module.nameOf(step.instruction) : "-",
                       fmt::join(parts, "; "));
}

} // namespace

std::string programText(const Module& module, const Program& program)
{
    std::string text;
    // A compiled program's tensors have their addresses for names.
    if (!module.tables->compiledBy && !program.residencies.empty()) {
        text += "Addresses:\n";
        for (const Residency& stay : program.residencies)
            text += fmt::format("  {}  {} {:#x} + {}\n", printable(module.nameOf(stay.tensor)), nameOf(stay.memory),
                                stay.address.value, stay.size.value);
    }
    for (std::size_t lane = 0; lane < engineCount; ++lane) {
        const Engine engine = engineOf(static_cast<Lane>(lane));
        std::string steps;
        for (const StepId id : program.steps.ids()) {
            if (program.steps[id].engine == engine)
                steps += "  " + printable(stepText(module, program, id)) + '\n';
        }
        if (!steps.empty())
            text += fmt::format("{}:\n{}", nameOf(engine), steps);
    }
    return text;
}

} // namespace pga
