#include "app/cli/commands.h"
#include "core/explore/record/record_file.h"
#include "core/explore/record/replay.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/sweep/summary.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

namespace pga::cli {
namespace {

ExitStatus writeApplied(const Invocation& invocation, const Study& study, const Module& module,
                        const Splitting& splitting, const Score& score)
{
    const auto* knobs = std::get_if<Knobs>(&splitting);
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
            return overviewText(study.overview()) + "\n"
                + scoresText({{knobs ? labelOf(splitting) : "baseline", score}}) + "\n"
                + approximationText(study.stats(), score) + notesText(caveatsFor(study.overview()));
        });
    return statusOf(score.feasible());
}

ExitStatus runApply(Invocation& invocation)
{
    const std::optional<ChosenCell> cell = invocation.chooseCell(invocation.open(), true);
    if (!cell)
        return ExitStatus::Negative;
    const Study& study = cell->study();
    const Score score = study.score(cell->splitting);
    return writeApplied(invocation, study, *study.moduleOf(cell->splitting), cell->splitting, score);
}

/// An option may repeat the record's setting, so that the sweep's command line can be used again, but not change it.
void refuseOtherSettings(const Invocation& invocation, const Record& record)
{
    const auto refuseIf = [](bool conflicts, const std::string& option) {
        if (conflicts)
            throw Error(ErrorKind::BadSetting, option, "this is not the recorded setting; with --record leave it out");
    };
    SweepSettings chosen = invocation.settings;
    chosen.grid = withoutPaths(chosen.grid);
    chosen.level.reset();
    chosen.threshold.reset();
    // A record by parts is applied a part at a time.
    if (record.settings().load.part.empty())
        chosen.load.part.clear();
    const std::vector<SettingText> given = textsOf(chosen);
    const std::vector<SettingText> defaults = textsOf({});
    const std::vector<SettingText> recorded = textsOf(record.settings());
    for (std::size_t index = 0; index < given.size(); ++index) {
        const auto& [option, value] = given[index];
        refuseIf(!value.empty() && value != defaults[index].value && value != recorded[index].value, option);
    }
    const bool isWinner = record.winner->applied == Advice::Winner;
    const Knobs winner = record.result.cells[record.winner->cell]->knobs;
    const SweepSettings& settings = invocation.settings;
    refuseIf(settings.level && (!isWinner || settings.level != winner.level), "--level");
    refuseIf(settings.threshold && (!isWinner || settings.threshold != winner.threshold), "--threshold");
}

ExitStatus runApplyRecord(Invocation& invocation, const std::string& path)
{
    const Record record = readRecord(path);
    if (!record.winner) {
        warn(path + (record.result.canHaveWinner() ? ": no cell was feasible" : ": it is of scenarios, without a goal")
             + ", so the record has no winner");
        return ExitStatus::Negative;
    }
    refuseOtherSettings(invocation, record);

    // The files of targets that were an axis are named as they were for the sweep.
    const Axis* axis = invocation.settings.grid.axisNamed("target");
    std::vector<std::string> targets = axis ? axis->values : std::vector<std::string>();
    if (!invocation.settings.target.empty())
        targets.push_back(invocation.settings.target);
    const AppliedRecord applied = applyRecord(record, readNamedInput(invocation.file), targets,
                                              record.settings().load.part.empty() ? invocation.settings.load.part : "");
    invocation.spare({path});
    invocation.spare(applied.subject.files());
    invocation.state(applied.subject);
    invocation.stateAdviceOf(record.result);
    return writeApplied(invocation, applied.subject.study(), *applied.module, applied.splitting, applied.score);
}

ExitStatus runLower(Invocation& invocation)
{
    invocation.refuseKnobs();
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
