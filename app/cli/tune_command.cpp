#include "app/cli/commands.h"
#include "core/base/support/printable.h"
#include "core/explore/settings/values.h"
#include "core/explore/sweep/summary.h"
#include "core/explore/tune/tune.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/inspection_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

namespace pga::cli {
namespace {

void writeTuned(JsonWriter& json, const TuneResult& result, const Subject& subject)
{
    const Study& study = subject.study();
    writeCellMembers(json.beginObject(), {.knobs = result.knobs, .score = result.score});
    json.member("budget", result.limits.budget).key("skip").beginArray();
    for (const std::string& name : result.limits.skip)
        json.value(name);
    json.endArray().key("tensor_levels").beginArray();
    for (const auto& [tensor, level] : result.tensorLevels)
        json.beginObject().member("name", study.module().nameOf(tensor)).member("level", level).endObject();
    json.endArray();
    if (result.tensorLevels.empty()) {
        json.member("options", cellOptionsOf(result.knobs, result.limits));
        writeFlagMembers(json, compilerFlagsOf(subject.overview, result.queryOf(subject)));
    }
    json.endObject();
}

std::string settingsText(const TuneResult& result, const Subject& subject)
{
    const Study& study = subject.study();
    if (result.tensorLevels.empty()) {
        return "For pga apply:\n  " + printable(cellOptionsOf(result.knobs, result.limits)) + "\n"
            + flagsText(compilerFlagsOf(subject.overview, result.queryOf(subject)));
    }
    std::vector<std::vector<std::string>> rows{{"tensor", "level"}};
    for (const auto& [tensor, level] : result.tensorLevels)
        rows.push_back({study.module().nameOf(tensor), std::to_string(level.value)});
    for (const std::string& name : result.limits.skip)
        rows.push_back({name, "skipped"});
    return tableText(rows, "nr") + "\n" + notesText({"No flags can express a level per tensor; -o writes the module."});
}

ExitStatus runTune(Invocation& invocation, const TuneSettings& settings)
{
    if (!invocation.settings.grid.isOfKnobs())
        throw Error(ErrorKind::BadSetting, {},
                    "tuning starts from a map of level against threshold; give other settings with --set");
    const Subject subject = invocation.open();
    const Study& study = subject.study();
    invocation.refuseUnlessTiles(study, "tuned");
    const SweepResult swept =
        startForTuning(subject, invocation.sweepForWinner(subject).value_or(SweepResult()), invocation.executor());
    const std::optional<TuneResult> result = tune(study, swept, settings, invocation.executor(), [&](std::size_t done) {
        invocation.showProgress(
            {done, settings.limit(), fmt::format("{} of at most {} evaluations", done, settings.limit())});
    });
    invocation.showProgress({});
    if (!result) {
        invocation.report([](JsonWriter& json) { json.key("best").null().key("tuned").null(); },
                          [] { return "No cell is feasible, so there is no winner to start from.\n"; });
        return ExitStatus::Negative;
    }
    if (!invocation.output.empty())
        invocation.writeModule(*study.apply(result->plan).module, study);

    invocation.report(
        [&](JsonWriter& json) {
            writeOverviewMembers(json, study.overview());
            json.member("objective", objectiveNames[result->objective]);
            writeScore(json.key("baseline"), swept.baseline);
            writeCell(json.key("stock"), swept.stock);
            writeCell(json.key("best"), result->best);
            writeTuned(json.key("tuned"), *result, subject);
            json.member("evaluations", result->evaluations).member("max_evaluations", result->evaluationLimit);
            writeApproximation(json, study.stats(), result->score);
            json.member("headline", result->headline());
        },
        [&] {
            return overviewText(study.overview()) + result->headline() + "\n\n"
                + scoresText({{labelOf(result->knobs, "tuned"), result->score},
                              {labelOf(result->best.knobs, "winner"), result->best.score},
                              {labelOf(stockKnobs, "stock"), swept.stock->score},
                              {"baseline", *swept.baseline}})
                + "\n" + settingsText(*result, subject) + approximationText(study.stats(), result->score, "the tuned")
                + notesText(caveatsFor(study.overview()));
        });
    return ExitStatus::Done;
}

} // namespace

void addTuneCommand(Invocation& invocation)
{
    const auto settings = std::make_shared<TuneSettings>();
    Arguments arguments =
        invocation.addSweepCommand("tune", "Search finer knobs and skip lists, from the winner",
                                   [&invocation, settings] { return runTune(invocation, *settings); });
    invocation.addOutputOption(arguments, "Write the tuned module as BIR JSON; - for standard output", false);
    arguments.addFlag("--per-tensor", "Also choose a level for each tensor, which no compiler flag can express",
                      settings->perTensor);
    arguments.addOption("--evaluations", "N",
                        fmt::format("The most plans to simulate after the sweep (default: {}; {} with --per-tensor)",
                                    TuneSettings().limit(), TuneSettings{.perTensor = true}.limit()),
                        [settings](const std::string& text) {
                            settings->evaluations = static_cast<std::size_t>(parseWholeNumber(text, 0, 1'000'000));
                        });
}

} // namespace pga::cli
