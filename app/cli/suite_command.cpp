#include "app/cli/commands.h"
#include "core/explore/suite/suite_summary.h"
#include "core/output/suite/suite_plan.h"
#include "core/output/suite/suite_report.h"
#include "core/output/suite/suite_sweep.h"

#include <fmt/core.h>

namespace pga::cli {
namespace {

struct SuiteFlags {
    std::vector<std::string> paths;
    std::vector<std::string> varied;
    std::string records;
};

SuiteListener progressOf(const SuiteResult& result, std::size_t& done)
{
    const auto show = [&](const std::string& detail) {
        showProgress(fmt::format("{} of {} modules{}", done, result.modules.size(), detail));
    };
    return {.moduleAdvanced =
                [show, &result](SuiteModuleId, std::size_t cells) {
                    show(fmt::format(", and {} of {} cells of a large one", cells, result.grid.size()));
                },
            .moduleDone =
                [show, &done](SuiteModuleId, const SuiteModule&) {
                    ++done;
                    show({});
                },
            .warned =
                [&result](SuiteModuleId id, const std::string& warning) {
                    showProgress({});
                    showWarnings({result.nameOf(result.modules[id]) + ": " + warning});
                }};
}

ExitStatus runSuite(Invocation& invocation, const SuiteFlags& flags)
{
    invocation.file = flags.paths.front();
    SuiteResult result = planSuite({{flags.paths.begin(), flags.paths.end()}, invocation.settings, flags.varied});
    invocation.spare(result.files());
    showWarnings(result.warnings);
    std::size_t done = result.doneCount();
    sweepSuite(result, flags.records, invocation.executor(), progressOf(result, done));
    showProgress({});
    warn(originsText(result));

    invocation.report([&](JsonWriter& json) { writeSuiteMembers(json, result); }, [&] { return suiteText(result); });
    if (!invocation.output.empty())
        invocation.writeOutput([&](const TextSink& sink) { sink(suiteCsv(result)); });
    const bool hasAny =
        std::ranges::any_of(result.modules, [](const SuiteModule& module) { return module.outcome != nullptr; });
    return hasAny ? statusOf(bestOf(cellsOf(result)).valid()) : ExitStatus::BadInput;
}

} // namespace

void addSuiteCommand(Invocation& invocation)
{
    const auto flags = std::make_shared<SuiteFlags>();
    Arguments arguments =
        invocation.addCommand("suite", "Sweep many modules on one grid, and pick the best shared cell",
                              [&invocation, flags] { return runSuite(invocation, *flags); });
    arguments.addPositional("PATH", "Modules, records, and folders of either", flags->paths);
    addSuiteOptions(arguments, flags->varied, flags->records);
    arguments.addOption("--csv", "OUT", "Also write the cells and the modules as CSV; - for standard output",
                        invocation.output);
    addModuleOptions(arguments, invocation.settings);
    addSweepOptions(arguments, invocation.settings);
    addJobsOption(arguments, invocation.jobs);
}

} // namespace pga::cli
