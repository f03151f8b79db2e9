#include "app/cli/commands.h"
#include "core/output/report/chrome_trace.h"
#include "core/output/report/inspection_report.h"
#include "core/output/report/inspection_text.h"

#include <fmt/format.h>

namespace pga::cli {
namespace {

using InspectFlags = uses::InspectRequest;

ExitStatus runExplain(Invocation& invocation, const InspectFlags& flags)
{
    const auto inspection = invocation.chosenInspection(flags.baseline, true);
    if (!inspection)
        return ExitStatus::Negative;
    const TensorFilter filter = flags.listsAll || invocation.wants.json ? TensorFilter::All : TensorFilter::Notable;
    std::vector<TensorId> listed;
    std::size_t hidden = 0;
    for (const TensorId id : inspection->tensors.ids()) {
        if (inspection->tensors[id].decision.verdict == Verdict::NotConsidered)
            continue;
        if (passes(inspection->tensors[id], inspection->study.module().tensors[id], filter))
            listed.push_back(id);
        else
            ++hidden;
    }
    invocation.report(
        [&](JsonWriter& json) {
            writeRunMembers(json, *inspection);
            writeTensorMembers(json, *inspection, listed);
        },
        [&] {
            return runText(*inspection) + "\n" + tensorsText(*inspection, listed)
                + (hidden > 0 ? fmt::format("\n{} SBUF tiles stay in one piece; --all lists them.\n", hidden) : "");
        });
    return ExitStatus::Done;
}

ExitStatus runInspect(Invocation& invocation, const InspectFlags& flags)
{
    const std::optional<uses::Report> report = uses::inspectUse(invocation, {invocation.file}, flags);
    return report ? invocation.print(*report) : ExitStatus::Negative;
}

ExitStatus runTrace(Invocation& invocation, const InspectFlags& flags)
{
    if (const std::optional<DeviceProfile> trace = invocation.openIfMeasured({invocation.file})) {
        invocation.writeOutput([&](const TextSink& sink) { writeChromeTrace(*trace, sink); });
        return invocation.print(uses::measuredReportOf(invocation, *trace));
    }
    const auto inspection = invocation.chosenInspection(flags.baseline);
    if (!inspection)
        return ExitStatus::Negative;
    if (inspection->score.feasible())
        invocation.writeOutput([&](const TextSink& sink) { writeChromeTrace(*inspection, sink); });
    else
        warn(invocation.file + ": " + inspection->label() + " is infeasible, so there is no trace to write");
    invocation.report([&](JsonWriter& json) { writeRunMembers(json, *inspection); },
                      [&] { return runText(*inspection); });
    return statusOf(inspection->score.feasible());
}

} // namespace

void addInspectCommands(Invocation& invocation)
{
    const auto flags = std::make_shared<InspectFlags>();
    const auto add = [&](const std::string& name, const std::string& help,
                         ExitStatus (*run)(Invocation&, const InspectFlags&)) {
        return invocation.addSweepCommand(name, help, [&invocation, flags, run] { return run(invocation, *flags); });
    };

    add("explain", "Give one cell's decision on each tensor", runExplain)
        .addFlag("--all", "Also list the SBUF tiles that stay in one piece, as --json always does", flags->listsAll);

    Arguments inspectArguments =
        add("inspect", "Say what to do, what could be saved, and where one cell's time goes", runInspect);
    inspectArguments.addFlag("--baseline", baselineHelp, flags->baseline);
    inspectArguments.addFlag("--all", "List every operator and tensor", flags->listsAll);
    inspectArguments.addFlag("--no-remedies", "Do not try casts, a larger batch, skips or a kernel's counts",
                             [flags] { flags->triesRemedies = false; });

    Arguments traceArguments = add("trace", "Write one cell's timeline as a Chrome trace, for Perfetto", runTrace);
    traceArguments.addFlag("--baseline", baselineHelp, flags->baseline);
    invocation.addOutputOption(traceArguments, "The file to write; - for standard output");
}

} // namespace pga::cli
