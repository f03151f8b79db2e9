#include "app/cli/commands.h"
#include "app/cli/suite_flags.h"

namespace pga::cli {
namespace {

struct ReportFlags {
    SuiteFlags suite;
    std::string against;
};

ExitStatus runReport(Invocation& invocation, const ReportFlags& flags)
{
    const auto earlier = flags.against.empty() ? std::nullopt : std::optional(InputSource{flags.against});
    const uses::Report report = uses::pageUse(invocation, flags.suite.inputsFor(invocation), earlier);
    invocation.writeOutput([&](const TextSink& sink) { sink(report.file); });
    return invocation.print(report);
}

} // namespace

void addReportCommand(Invocation& invocation)
{
    const auto flags = std::make_shared<ReportFlags>();
    Arguments arguments = invocation.addCommand("report", "Write one HTML page of a sweep, a suite or a diff",
                                                [&invocation, flags] { return runReport(invocation, *flags); });
    arguments.addPositional("PATH", "A module or a record. Several, or a folder, make a suite", flags->suite.paths);
    invocation.addOutputOption(arguments, "The page to write; - for standard output");
    arguments.addOption("--against", "EARLIER", "Report what changed since this record, or this folder of records",
                        flags->against);
    addSuiteOptions(arguments, flags->suite.varied, flags->suite.records);
    addModuleOptions(arguments, invocation.settings);
    addSweepOptions(arguments, invocation.settings);
    addJobsOption(arguments, invocation.jobs);
}

} // namespace pga::cli
