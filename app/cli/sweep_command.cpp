#include "app/cli/commands.h"
#include "core/explore/sensitivity/sensitivity.h"
#include "core/explore/settings/values.h"
#include "core/explore/sweep/summary.h"

#include <iostream>

namespace pga::cli {
namespace {

/// A failure is reported rather than thrown, so that the sweep's result is still shown.
bool save(const Invocation& invocation, const std::string& record)
{
    try {
        invocation.writeOutput([&](const TextSink& sink) { sink(record); });
        return true;
    } catch (const Error& error) {
        warn(error.what());
        return false;
    }
}

ExitStatus runSweep(Invocation& invocation, uses::SweepRequest request)
{
    request.ranOutOfMemory = [&](const SweepResult& result) {
        // The finished cells are still shown, but not where a program expects other text.
        std::ostream& out = invocation.wants.json || invocation.outputIsStandard() ? std::cerr : std::cout;
        for (const CellId id : result.grid.cells()) {
            if (result.cells[id])
                out << logLine(result, id) << '\n';
        }
    };
    const uses::Report report = uses::sweepUse(invocation, {invocation.file}, request);
    const bool isSaved = !request.records || save(invocation, report.file);
    const ExitStatus status = invocation.print(report);
    return isSaved ? status : ExitStatus::BadInput;
}

} // namespace

void addSweepCommand(Invocation& invocation)
{
    const auto flags = std::make_shared<uses::SweepRequest>();
    Arguments arguments =
        invocation.addSweepCommand("sweep", "Score every cell of a map of two settings, and pick the winner",
                                   [&invocation, flags] { return runSweep(invocation, *flags); });
    arguments.addOption("--record", "RUN.json", "Also write a record, for check, apply and diff; - for standard output",
                        [&invocation, flags](const std::string& path) {
                            flags->records = true;
                            invocation.output = path;
                        });
    arguments.addOption("--schedules", "K", "Test sensitivity: each cell's spread and wins under schedules 1 to K",
                        [flags](const std::string& text) {
                            flags->schedules = static_cast<std::size_t>(parseWholeNumber(text, 1, maxSchedules));
                        });
    addCompiledOption(arguments, flags->compiled);
    arguments.addFlag("--reference", "Follow the original procedure: a thread and a copy of the module for each cell",
                      flags->reference);
}

} // namespace pga::cli
