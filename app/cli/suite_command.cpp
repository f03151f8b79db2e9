#include "app/cli/commands.h"
#include "core/base/support/printable.h"
#include "core/explore/record/record_file.h"
#include "core/explore/suite/suite_plan.h"
#include "core/explore/suite/suite_summary.h"
#include "core/explore/suite/suite_sweep.h"
#include "core/output/report/json_report.h"
#include "core/output/report/suite_report.h"

#include <fmt/core.h>

namespace pga::cli {
namespace {

struct SuiteFlags {
    std::vector<std::string> paths;
    std::vector<std::string> varied;
    std::string records;
};

void showWarningsOf(const SuiteResult& result, const SuiteModule& module)
{
    for (const std::string& warning : module.warnings)
        showWarnings({result.nameOf(module) + ": " + warning});
}

SuiteListener progressOf(const SuiteResult& result, std::size_t& done)
{
    const auto show = [&](const std::string& detail) {
        showProgress(fmt::format("{} of {} modules{}", done, result.modules.size(), detail));
    };
    return {.moduleAdvanced =
                [show, &result](SuiteModuleId, std::size_t cells) {
                    show(fmt::format(", and {} of {} cells of a large one", cells, result.grid().size()));
                },
            .moduleDone =
                [show, &done, &result](SuiteModuleId, const SuiteModule& module) {
                    showProgress({});
                    showWarningsOf(result, module);
                    ++done;
                    show({});
                }};
}

ExitStatus runSuite(Invocation& invocation, const SuiteFlags& flags)
{
    invocation.file = flags.paths.front();
    SuiteResult result =
        planSuite({{flags.paths.begin(), flags.paths.end()}, withGridNarrowed(invocation.settings), flags.varied});
    invocation.spare(result.files());
    if (isRecordFile(invocation.output))
        throw Error(ErrorKind::BadSetting, {}, "this would overwrite a record; choose another name", invocation.output);
    showWarnings(result.allWarnings());
    std::size_t done = result.doneCount();
    sweepSuite(result, flags.records, invocation.executor(), progressOf(result, done));
    showProgress({});
    warn(originsText(result));

    invocation.print(invocation.json ? jsonReport([&](JsonWriter& json) { writeSuiteMembers(json, result); })
                                     : printableLines(suiteText(result)));
    // It may now be one of the records that were kept.
    invocation.spare(result.files());
    if (!invocation.output.empty())
        invocation.writeOutput([&](const TextSink& sink) { sink(suiteCsv(result)); });
    const bool hasAny =
        std::ranges::any_of(result.modules, [](const SuiteModule& module) { return module.outcome != nullptr; });
    const SuiteCells cells = cellsOf(result);
    const bool isAnswered =
        result.canHaveBest() ? bestOf(cells).valid() : std::ranges::any_of(cells, &SuiteCell::feasible);
    return hasAny ? statusOf(isAnswered) : ExitStatus::BadInput;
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
