#include "app/cli/commands.h"
#include "core/explore/record/record_file.h"
#include "core/explore/record/replay.h"
#include "core/explore/sweep/settings_text.h"
#include "core/explore/sweep/summary.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"
#include "core/passes/profile/profile.h"

namespace pga::cli {
namespace {

/// With no knobs it is the baseline.
ExitStatus writeApplied(const Invocation& invocation, const Study& study, const Module& module,
                        std::optional<Knobs> knobs, const Score& score)
{
    invocation.writeModule(module, study);
    invocation.report(
        [&](JsonWriter& json) {
            if (knobs)
                writeCellMembers(json, {*knobs, score});
            else
                writeScoreMembers(json.key("level").null().key("threshold").null(), score);
            writeApproximation(json, study.stats(), score);
        },
        [&] {
            return overviewText(study.overview()) + "\n" + scoresText({{knobs ? labelOf(*knobs) : "baseline", score}})
                + "\n" + approximationText(study.stats(), score) + notesText(caveatsFor(study.overview()));
        });
    return statusOf(score.feasible());
}

ExitStatus runApply(Invocation& invocation)
{
    const Subject subject = invocation.open();
    const Study& study = subject.study();
    std::optional<Knobs> knobs;
    if (invocation.level || invocation.threshold) {
        knobs = invocation.chosenKnobs(subject);
        if (!knobs)
            return ExitStatus::Negative;
    } else if (const std::optional<SweepResult> result = invocation.sweepForWinner(subject)) {
        knobs = knobsFor(appliedOf(*result), *result);
    } else {
        return ExitStatus::Negative;
    }
    const std::shared_ptr<const Module> module = study.moduleOf(knobs);
    return writeApplied(invocation, study, *module, knobs, profile(Analysis(*module), study.target()));
}

/// An option may repeat the record's setting, so that the sweep's command line can be used again, but not change it.
void refuseOtherSettings(const Invocation& invocation, const Record& record)
{
    const auto refuseIf = [](bool conflicts, const std::string& option) {
        if (conflicts)
            throw Error(ErrorKind::BadSetting, option, "this is not the recorded setting; with --record leave it out");
    };
    SweepSettings chosen = invocation.settings;
    // A record by parts is applied a part at a time.
    if (record.settings().load.part.empty())
        chosen.load.part.clear();
    const std::vector<SettingText> given = textsOf(chosen);
    const std::vector<SettingText> defaults = textsOf({});
    const std::vector<SettingText> recorded = textsOf(record.settings());
    for (std::size_t index = 0; index < given.size(); ++index) {
        const auto& [option, value] = given[index];
        refuseIf(value != defaults[index].value && value != recorded[index].value, std::string(option));
    }
    const bool isWinner = record.winner->applied == Advice::Winner;
    refuseIf(invocation.level && (!isWinner || invocation.level != record.winner->knobs.level), "--level");
    refuseIf(invocation.threshold && (!isWinner || invocation.threshold != record.winner->knobs.threshold),
             "--threshold");
}

ExitStatus runApplyRecord(Invocation& invocation, const std::string& path)
{
    const Record record = readRecord(path);
    if (!record.winner) {
        warn(path + ": no cell was feasible, so the record has no winner");
        return ExitStatus::Negative;
    }
    refuseOtherSettings(invocation, record);

    const AppliedRecord applied = applyRecord(record, readInput(invocation.file), invocation.settings.target,
                                              record.settings().load.part.empty() ? invocation.settings.load.part : "");
    invocation.spare({path});
    invocation.spare(applied.subject.files());
    invocation.state(applied.subject);
    invocation.stateAdviceOf(record.result);
    return writeApplied(invocation, applied.subject.study(), *applied.module, applied.knobs, applied.score);
}

ExitStatus runLower(Invocation& invocation)
{
    const Study study = invocation.open().study();
    invocation.writeModule(study.module(), study);
    // The module is simulated only if there is a share to find.
    const Score score = study.stats().approximated.empty() ? Score() : study.baseline();
    invocation.report(
        [&](JsonWriter& json) {
            writeOverviewMembers(json, study.overview());
            writeApproximation(json, study.stats(), score);
        },
        [&] { return overviewText(study.overview()) + approximationText(study.stats(), score); });
    return ExitStatus::Done;
}

} // namespace

void addApplyCommand(Invocation& invocation)
{
    const auto record = std::make_shared<std::optional<std::string>>();
    Arguments arguments = invocation.addSweepCommand(
        "apply", "Write the advised module, or one cell's, as BIR JSON",
        [&invocation, record] { return *record ? runApplyRecord(invocation, **record) : runApply(invocation); });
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
    addJobsOption(arguments, invocation.jobs);
}

} // namespace pga::cli
