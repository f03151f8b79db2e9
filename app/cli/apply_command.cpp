#include "app/cli/commands.h"
#include "core/explore/sweep/summary.h"
#include "core/output/record/record_file.h"
#include "core/output/record/replay.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

#include <set>

namespace pga::cli {
namespace {

ExitStatus writeApplied(const Invocation& invocation, const Study& study, const Module& module, const Cell& cell)
{
    invocation.writeModule(module, study);
    invocation.report([&](JsonWriter& json) { writeCellMembers(json, cell); },
                      [&] {
                          return scoresText({{labelOf(cell.knobs), cell.score}}) + "\n"
                              + notesText(caveatsFor(study.isLowered()));
                      });
    return statusOf(cell.score.feasible());
}

ExitStatus runApply(Invocation& invocation)
{
    const Study study = invocation.open();
    const std::optional<Cell> cell = invocation.chosenCell(study);
    return cell ? writeApplied(invocation, study, study.apply(cell->knobs), *cell) : ExitStatus::Negative;
}

/// An option may repeat the record's setting, so that the sweep's command line can be used again, but not change it.
void refuseOtherSettings(const Invocation& invocation, const Record& record)
{
    const auto refuseIf = [](bool conflicts, const std::string& option) {
        if (conflicts)
            throw Error(ErrorKind::BadSetting, option, "this is not the recorded setting; with --record leave it out");
    };
    const Options& given = invocation.options;
    const Options defaults;
    const auto compare = [&](const std::string& option, const auto& value, const auto& byDefault,
                             const auto& recorded) { refuseIf(value != byDefault && value != recorded, option); };
    const auto setOf = [](const SplitLimits& limits) { return std::set(limits.skip.begin(), limits.skip.end()); };
    compare("--levels", given.grid.levels, defaults.grid.levels, record.result.grid.levels);
    compare("--thresholds", given.grid.thresholds, defaults.grid.thresholds, record.result.grid.thresholds);
    compare("--budget", given.limits.budget, defaults.limits.budget, record.limits.budget);
    compare("--skip", setOf(given.limits), setOf(defaults.limits), setOf(record.limits));
    compare("--objective", given.objective, defaults.objective, record.result.objective);
    compare("--schedule", given.schedule, defaults.schedule, record.schedule);
    compare("--dim", given.load.dimensions, defaults.load.dimensions, record.load.dimensions);
    compare("--dtype", given.load.floatType, defaults.load.floatType, record.load.floatType);
    compare("--ops", given.load.operators, defaults.load.operators, record.load.operators);
    compare("--function", given.load.function, defaults.load.function, record.load.function);
    refuseIf(invocation.level && invocation.level != record.winner->knobs.level, "--level");
    refuseIf(invocation.threshold && invocation.threshold != record.winner->knobs.threshold, "--threshold");
}

ExitStatus runApplyRecord(const Invocation& invocation, const std::string& path)
{
    const Record record = readRecord(path);
    if (!record.winner) {
        warn(path + ": no cell was feasible, so the record has no winner");
        return ExitStatus::Negative;
    }
    refuseOtherSettings(invocation, record);
    if (std::error_code missing; std::filesystem::equivalent(path, invocation.output, missing))
        throw Error(ErrorKind::BadSetting, "--output", "this would overwrite the record");
    const Target target = replayTarget(record, invocation.options.target);
    const AppliedRecord applied = applyRecord(record, readHashed(invocation.file), target);
    return writeApplied(invocation, applied.study, applied.module, *findCell(record.result, record.winner->knobs));
}

ExitStatus runLower(const Invocation& invocation)
{
    const Study study = invocation.open();
    invocation.writeModule(study.module(), study);
    invocation.report([&](JsonWriter& json) { writeStudyMembers(json, study); }, [&] { return studyLine(study); });
    return ExitStatus::Done;
}

} // namespace

void addApplyCommand(Invocation& invocation)
{
    const auto record = std::make_shared<std::optional<std::string>>();
    Arguments arguments =
        invocation.addSweepCommand("apply", "Write one cell's module as BIR JSON", [&invocation, record] {
            return *record ? runApplyRecord(invocation, **record) : runApply(invocation);
        });
    invocation.addCellOptions(arguments);
    arguments.addOption("--record", "RUN.json", "Apply this record's winner, with its settings and without a sweep",
                        [record](const std::string& path) { *record = path; });
    invocation.addOutputOption(arguments, "The file to write; - for standard output");
}

void addLowerCommand(Invocation& invocation)
{
    Arguments arguments = invocation.addFileCommand("lower", "Write the untouched module as BIR JSON",
                                                    [&] { return runLower(invocation); });
    invocation.addOutputOption(arguments, "The file to write; - for standard output");
    addJobsOption(arguments, invocation.options);
}

} // namespace pga::cli
