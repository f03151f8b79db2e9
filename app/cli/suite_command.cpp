#include "app/cli/commands.h"
#include "app/cli/suite_run.h"
#include "core/base/support/printable.h"
#include "core/output/report/json_report.h"
#include "core/output/report/suite_report.h"

namespace pga::cli {
namespace {

ExitStatus runSuite(Invocation& invocation, const SuiteFlags& flags)
{
    invocation.file = flags.paths.front();
    const SuiteResult result = runSuiteOf(invocation, flags);

    invocation.print(invocation.json ? jsonReport([&](JsonWriter& json) { writeSuiteMembers(json, result); })
                                     : printableLines(suiteText(result)));
    // It may now be one of the records that were kept.
    invocation.spare(result.files());
    if (!invocation.output.empty())
        invocation.writeOutput([&](const TextSink& sink) { sink(suiteCsv(result)); });
    return statusOf(result);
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
