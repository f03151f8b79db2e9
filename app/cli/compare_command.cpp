#include "app/cli/commands.h"
#include "core/base/support/ascii.h"
#include "core/base/support/error.h"
#include "core/base/support/printable.h"
#include "core/explore/settings/values.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/inspection_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/measured_report.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

namespace pga::cli {
namespace {

/// How many changes the text lists without --all.
constexpr std::size_t listedChanges = 24;

/// What a cell is compared against.
struct Pin {
    bool isWinner = false;
    Splitting splitting{};
};

struct CompareFlags {
    std::string otherFile;
    std::string profile;
    bool baseline = false;
    std::optional<Pin> pin;
    std::size_t measured = defaultMeasuredChanges;
    bool all = false;
};

Pin parsePin(const std::string& text)
{
    const std::string word = lowerCase(text);
    if (word == "baseline" || word == "winner")
        return {.isWinner = word == "winner"};
    const std::optional<Knobs> knobs = word == "stock" ? stockKnobs : parseKnobs(text);
    if (!knobs)
        throw Error(ErrorKind::BadSetting, {}, "'" + text + "' is not stock, baseline, winner or LEVEL,THRESHOLD");
    return {.splitting = *knobs};
}

std::string signedText(std::int64_t number)
{
    return number == 0 ? "0" : fmt::format("{:+}", number);
}

std::string changesText(const Comparison& comparison, std::size_t count)
{
    std::vector<std::vector<std::string>> rows{
        {"tensor", "before", "after", comparison.ours ? "ours" : "cycles", "HBM bytes", "spill bytes"}};
    for (const TensorChange& change : std::span(comparison.changes).first(count)) {
        const std::string cost = change.cost ? signedText(change.cost->value) : "";
        rows.push_back({change.name, change.before.text(), change.afterText(), change.ours ? change.ours->text() : cost,
                        signedText(change.hbmChange().value), signedText(change.spillChange().value)});
    }
    return tableText(rows, comparison.ours ? "llllrr" : "lllrrr");
}

std::string comparisonText(const Comparison& comparison, bool listsAll)
{
    std::vector<std::pair<std::string, Score>> scores{{"before: " + comparison.beforeLabel, comparison.before->score},
                                                      {"after: " + comparison.afterLabel, comparison.after->score}};
    if (comparison.ours)
        scores.emplace_back("ours: " + comparison.ours->label(), comparison.ours->score);
    std::string text = overviewText(comparison.before->study.overview()) + printable(comparison.headline()) + "\n\n"
        + scoresText(scores);
    for (const auto& [side, whose] :
         {std::pair(comparison.before, "the earlier"), std::pair(comparison.after, "the later")})
        text += approximationText(side->study.stats(), side->score, whose);
    const std::size_t total = comparison.changes.size();
    const std::size_t count = listsAll ? total : std::min(total, listedChanges);
    if (count > 0)
        text += "\n" + changesText(comparison, count);
    if (count < total)
        text += fmt::format("and {} more; --all lists them.\n", total - count);
    if (std::ranges::any_of(comparison.changes, [](const TensorChange& change) { return change.cost.has_value(); }))
        text += "\n" + notesText({std::string(costNote)});
    return text;
}

/// Both as they are, or both in the pinned cell. Null if a winner is wanted and there is none.
std::shared_ptr<const Comparison> compareFiles(Invocation& invocation, const CompareFlags& flags)
{
    const SweepSettings given = invocation.settings;
    if (flags.pin && (given.level || given.threshold))
        throw Error(ErrorKind::BadSetting, "--pin",
                    "it names the cell of both modules, so leave out --level and --threshold");
    const Subject before = invocation.open();
    // On the same target, or the scores would not compare. The other module need not have every name of the first.
    if (invocation.settings.target.empty())
        invocation.settings.target = before.target().name;
    invocation.settings.load.dropsUnknownNames = true;
    const Subject after = invocation.open({flags.otherFile});
    const Pin pin = flags.pin.value_or(Pin());
    const auto cellOf = [&](const Subject& side) {
        return pin.isWinner ? invocation.chooseCell(side) : ChosenCell{side, pin.splitting};
    };
    const std::optional<ChosenCell> first = cellOf(before);
    const std::optional<ChosenCell> second = cellOf(after);
    if (!first || !second)
        return nullptr;
    return compareModules({first->study(), invocation.file, first->splitting},
                          {second->study(), flags.otherFile, second->splitting},
                          isBaseline(first->splitting) ? std::optional(given.knobs()) : std::nullopt);
}

/// Null if the winner is wanted and there is none.
std::shared_ptr<const Comparison> compareWithPin(Invocation& invocation, const CompareFlags& flags)
{
    const Subject subject = invocation.open();
    const std::optional<ChosenCell> cell = invocation.chooseCell(subject);
    if (!cell)
        return nullptr;
    const Pin pin = flags.pin.value_or(Pin{.splitting = stockKnobs});
    Subject unnamed = subject;
    unnamed.settings.level.reset();
    unnamed.settings.threshold.reset();
    const std::optional<ChosenCell> pinned =
        pin.isWinner ? invocation.chooseCell(unnamed) : ChosenCell{subject, pin.splitting};
    if (!pinned)
        return nullptr;
    // No reasons are shown, so no other levels are needed.
    const auto before = inspect(pinned->study(), pinned->splitting, {}, {});
    const auto after = inspect(cell->study(), cell->splitting, {}, {});
    if (!haveOneModuleAndTarget(before->study, after->study))
        return compareAcrossSettings(before, after);
    const auto comparison = compareCells(before, after);
    return measureChanges(*comparison, invocation.executor(), {}, flags.measured);
}

ExitStatus compareWithProfile(Invocation& invocation, const CompareFlags& flags)
{
    if (flags.pin || !flags.otherFile.empty())
        throw Error(ErrorKind::BadSetting, "--measured",
                    "a profile is compared with one cell, so leave out --pin and OTHER");
    const DeviceProfile profile = readDeviceProfile(flags.profile);
    if (invocation.settings.target.empty())
        invocation.settings.target = profile.target;
    const auto inspection = invocation.chosenRun(flags.baseline);
    if (!inspection)
        return ExitStatus::Negative;
    invocation.report(
        [&](JsonWriter& json) {
            writeOverviewMembers(json, inspection->study.overview());
            writeMeasuredMembers(json, *inspection, profile);
        },
        [&] {
            return overviewText(inspection->study.overview()) + measuredText(*inspection, profile)
                + approximationText(inspection->study.stats(), inspection->score);
        });
    return ExitStatus::Done;
}

ExitStatus runCompare(Invocation& invocation, const CompareFlags& flags)
{
    if (!flags.profile.empty())
        return compareWithProfile(invocation, flags);
    if (flags.baseline)
        throw Error(ErrorKind::BadSetting, "--baseline",
                    "it goes with --measured; to compare a cell with the baseline, use --pin baseline");
    const std::shared_ptr<const Comparison> comparison =
        flags.otherFile.empty() ? compareWithPin(invocation, flags) : compareFiles(invocation, flags);
    if (!comparison)
        return ExitStatus::Negative;
    invocation.report([&](JsonWriter& json) { writeComparisonMembers(json, *comparison); },
                      [&] { return comparisonText(*comparison, flags.all); });
    return ExitStatus::Done;
}

} // namespace

void addCompareCommand(Invocation& invocation)
{
    const auto flags = std::make_shared<CompareFlags>();
    Arguments arguments =
        invocation.addSweepCommand("compare", "Set a cell against another cell, another module or a device profile",
                                   [&invocation, flags] { return runCompare(invocation, *flags); });
    arguments.addPositional("OTHER", "A second module, whose pieces are set against ours in the stock cell of FILE",
                            flags->otherFile, false);
    arguments.addOption("--pin", "CELL",
                        "Compare against stock (default), baseline, winner or LEVEL,THRESHOLD. With OTHER: the cell of "
                        "both modules (default: baseline)",
                        [flags](const std::string& text) { flags->pin = parsePin(text); });
    arguments.addOption("--measured", "PROFILE",
                        "Compare against an NTFF, or neuron-explorer's JSON of one, by default on its target",
                        flags->profile);
    arguments.addFlag("--baseline", "With --measured: take the module as it is, instead of a cell", flags->baseline);
    arguments.addOption("--evaluations", "N",
                        fmt::format("Measure the cost of this many changes (default: {})", defaultMeasuredChanges),
                        [flags](const std::string& text) {
                            flags->measured = static_cast<std::size_t>(parseWholeNumber(text, 0, 1'000'000));
                        });
    arguments.addFlag("--all", "List every change, as --json always does", flags->all);
}

} // namespace pga::cli
