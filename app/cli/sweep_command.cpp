#include "app/cli/commands.h"
#include "core/explore/record/record_file.h"
#include "core/explore/settings/values.h"
#include "core/explore/sweep/reference.h"
#include "core/output/report/compiled_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/sensitivity_report.h"
#include "core/output/report/text_report.h"

#include <iostream>

namespace pga::cli {
namespace {

struct SweepFlags {
    bool reference = false;
    bool records = false;
    std::size_t schedules = 0;
    std::string compiled;
};

/// A failure is reported rather than thrown, so that the sweep's result is still shown.
bool save(const Invocation& invocation, const Record& record)
{
    try {
        invocation.writeOutput([&](const TextSink& sink) { sink(recordText(record)); });
        return true;
    } catch (const Error& error) {
        warn(error.what());
        return false;
    }
}

void sweepAsFarAsMemoryLasts(Invocation& invocation, const Subject& subject, SweepResult& result)
{
    try {
        sweep(subject, result, invocation.executor(), Invocation::progressFor(result.grid));
    } catch (const std::bad_alloc&) {
        // The finished cells are still shown, but not where a program expects other text.
        for (const CellId id : result.grid.cells()) {
            if (result.cells[id])
                (invocation.json || invocation.outputIsStandard() ? std::cerr : std::cout)
                    << logLine(result, id) << '\n';
        }
        throw;
    }
}

ExitStatus runSweep(Invocation& invocation, const SweepFlags& flags)
{
    invocation.settings = withGridNarrowed(invocation.settings);
    std::optional<Subject> compiled;
    if (!flags.compiled.empty()) {
        invocation.spare({flags.compiled});
        compiled = openCompiled(flags.compiled);
        if (invocation.settings.target.empty() && invocation.settings.grid.axisNamed("target") == nullptr)
            invocation.settings.target = compiled->target().name;
    }
    const Subject subject = invocation.openAnySize();
    invocation.spare({neffBeside(subject)});
    SweepResult result(subject.settings.grid, subject.settings.goal);
    if (flags.reference)
        referenceSweep(subject, result);
    else
        sweepAsFarAsMemoryLasts(invocation, subject, result);
    invocation.state(cellWarningsOf(result, subject.overview));

    std::optional<Sensitivity> sensitivity;
    if (flags.schedules > 0)
        sensitivity = testSensitivity(subject, result, flags.schedules, invocation.executor());

    const Beside beside = besideCompiled(subject, result, compiled);
    if (!beside.warning.empty())
        invocation.state(std::vector{beside.warning});

    ExitStatus status = statusOf(hasAnswer(result));
    if (flags.records) {
        Record record = makeRecord(subject, result);
        record.sensitivity = sensitivity;
        status = save(invocation, record) ? status : ExitStatus::BadInput;
    }
    invocation.report(
        [&](JsonWriter& json) {
            writeSweepMembers(json, subject.overview, result);
            if (sensitivity)
                writeSensitivity(json.key("sensitivity"), *sensitivity, result);
            if (beside.comparison)
                writeCompiledMember(json, *beside.comparison);
        },
        [&] {
            return sweepText(subject, result) + (sensitivity ? "\n" + sensitivityText(*sensitivity, result) : "")
                + (beside.comparison ? "\n" + compiledText(*beside.comparison) : "");
        });
    return status;
}

} // namespace

void addSweepCommand(Invocation& invocation)
{
    const auto flags = std::make_shared<SweepFlags>();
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
