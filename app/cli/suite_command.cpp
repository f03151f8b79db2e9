#include "app/cli/commands.h"
#include "app/cli/suite_flags.h"

namespace pga::cli {
namespace {

ExitStatus runSuite(Invocation& invocation, const SuiteFlags& flags)
{
    const uses::SuiteReport report = uses::suiteUse(invocation, flags.inputsFor(invocation));
    const ExitStatus status = invocation.print(report);
    invocation.spare(report.spared);
    if (!invocation.output.empty())
        invocation.writeOutput([&](const TextSink& sink) { sink(report.file); });
    return status;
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
