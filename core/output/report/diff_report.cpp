#include "core/output/report/diff_report.h"

#include "core/base/support/figures.h"
#include "core/base/support/printable.h"
#include "core/explore/sweep/summary.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace pga {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t maxListedTensors = 20;

std::vector<std::string> rowOf(const std::string& label, const ScoreChange& change)
{
    return {label, std::to_string(change.before.cycles.value), std::to_string(change.after.cycles.value),
            changeText(change)};
}

std::string scoreTable(const RecordDiff& diff, Tolerance tolerance)
{
    Rows rows{{"", "cycles A", "cycles B", "change", "memeff A", "memeff B", ""}};
    const auto add = [&](const ScoreChange& change) {
        std::vector<std::string>& row = rows.emplace_back(rowOf(change.label, change));
        for (const Score* score : {&change.before, &change.after})
            row.push_back(score->feasible() ? figure::plain(score->memeff()) : "-1");
        row.emplace_back(change.exceeds(tolerance) ? "beyond tolerance" : "");
    };
    if (diff.hasWinners)
        add(diff.winner);
    add(diff.stock);
    add(diff.baseline);
    std::size_t unchanged = 0;
    for (const ScoreChange& cell : diff.cells) {
        if (cell.exceeds({}))
            add(cell);
        else
            ++unchanged;
    }
    return tableText(rows, "lrrrrrl")
        + fmt::format("{} of {} common cells have the same cycles and memeff.\n", unchanged, diff.cells.size());
}

std::string partTable(const std::vector<ScoreChange>& parts)
{
    Rows rows;
    for (const ScoreChange& part : parts)
        rows.push_back(rowOf("  " + part.label, part));
    return rows.empty() ? "" : "\nParts whose cycles in the winner changed:\n" + tableText(rows, "nrrr");
}

std::string timeTable(const TimeDiff& time)
{
    constexpr std::size_t listed = 6;
    if (time.operators.empty())
        return {};
    Rows rows;
    for (const Rows& table : timeRowsOf(time, listed))
        rows.insert(rows.end(), table.begin(), table.end());
    return fmt::format("\nFrom A to B, {}\n{}", printable(time.headline()), tableText(rows, "nrrrl"));
}

std::string tensorTable(std::string_view title, const std::vector<CutChange>& changes, bool withCells)
{
    if (changes.empty())
        return {};
    Rows rows;
    for (std::size_t index = 0; index < std::min(changes.size(), maxListedTensors); ++index) {
        const CutChange& change = changes[index];
        std::string cells = withCells ? "in " + change.firstLabel : "";
        if (change.cellCount > 1)
            cells += fmt::format(" and {} more", change.cellCount - 1);
        rows.push_back({"", change.name, cutText(change.before), "->", cutText(change.after), cells});
    }
    const std::size_t unlisted = changes.size() - rows.size();
    return fmt::format("\n{} ({}):\n{}{}", title, changes.size(), tableText(rows, "lnllll"),
                       unlisted > 0 ? fmt::format("  and {} more; --json lists all\n", unlisted) : "");
}

/// `inFolder` is "/NAME" for a pair from two folders.
std::string approximationsText(const RecordDiff& diff, const std::string& inFolder = {})
{
    return approximationText(diff.statsBefore, diff.winner.before, "A" + inFolder + "'s winning")
        + approximationText(diff.statsAfter, diff.winner.after, "B" + inFolder + "'s winning");
}

std::string regressionText(const ScoreChange* worst)
{
    return worst ? fmt::format("{}, {}", worst->label, changeText(*worst)) : "none";
}

std::string verdictText(bool exceeds, Tolerance tolerance)
{
    return fmt::format("{} the tolerance of {}%{}.\n", exceeds ? "Beyond" : "Within", tolerance.percent,
                       tolerance.regressionsOnly ? " for regressions" : "");
}

void writeTexts(JsonWriter& json, std::string_view key, const std::vector<std::string>& texts)
{
    json.key(key).beginArray();
    for (const std::string& text : texts)
        json.value(text);
    json.endArray();
}

void writeChangeMembers(JsonWriter& json, const ScoreChange& change, Tolerance tolerance)
{
    json.member("cycles_ratio", change.cyclesRatio()).member("within_tolerance", !change.exceeds(tolerance));
    writeScore(json.key("a"), change.before);
    writeScore(json.key("b"), change.after);
}

void writeCut(JsonWriter& json, const std::optional<Cut>& cut)
{
    if (!cut) {
        json.null();
        return;
    }
    json.beginObject().member("pieces", cut->pieces).member("duplication", cut->duplication);
    json.member("largest_piece", cut->largestPiece).endObject();
}

void writeTensors(JsonWriter& json, std::string_view key, const std::vector<CutChange>& changes)
{
    json.key(key).beginArray();
    for (const CutChange& change : changes) {
        json.beginObject().member("name", change.name).member("cells", change.cellCount);
        writeKnobMembers(json, change.firstCell);
        writeCut(json.key("a"), change.before);
        writeCut(json.key("b"), change.after);
        json.endObject();
    }
    json.endArray();
}

void writeTimeChanges(JsonWriter& json, const TimeDiff& time)
{
    for (const auto& [key, changes] : {std::pair("operators", &time.operators), std::pair("causes", &time.causes),
                                       std::pair("lanes", &time.lanes)}) {
        json.key(key).beginArray();
        for (const TimeChange& change : *changes) {
            json.beginObject()
                .member("name", change.name)
                .member("cycles_a", change.before)
                .member("cycles_b", change.after);
            if (changes == &time.operators)
                json.member("cause", causeKeys[change.cause]).member("lane", nameOf(change.lane));
            json.endObject();
        }
        json.endArray();
    }
}

void writeWorst(JsonWriter& json, const ScoreChange* worst, Tolerance tolerance, std::string_view record = {})
{
    json.key("worst_regression");
    if (!worst) {
        json.null();
        return;
    }
    json.beginObject();
    if (!record.empty())
        json.member("record", record);
    writeChangeMembers(json.member("score", worst->label), *worst, tolerance);
    json.endObject();
}

} // namespace

double parsePercent(std::string_view text)
{
    const std::string_view digits = text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0));
    double percent = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), percent);
    if (error != std::errc() || end != digits.end() || !std::isfinite(percent) || std::signbit(percent))
        throw Error(ErrorKind::BadSetting, {}, fmt::format("'{}' is not a percentage, such as 2 or 0.5", text));
    return percent;
}

std::array<Rows, 3> timeRowsOf(const TimeDiff& time, std::size_t most)
{
    const auto rowsOf = [&](const char* title, const std::vector<TimeChange>& changes) {
        const bool isOfOperators = &changes == &time.operators;
        Rows rows{{title, "time A", "time B", "change", isOfOperators ? "most in" : ""}};
        for (const TimeChange& change : std::span(changes).first(std::min(changes.size(), most))) {
            rows.push_back({"  " + change.label, figure::duration(change.before), figure::duration(change.after),
                            figure::durationChange(change.growth()), isOfOperators ? change.whereText() : ""});
        }
        return rows;
    };
    return {rowsOf("operator", time.operators), rowsOf("cause", time.causes), rowsOf("lane", time.lanes)};
}

std::string diffText(const RecordDiff& diff, Tolerance tolerance)
{
    return fmt::format("{}\n\n{}{}{}{}\nWorst regression: {}\n{}", diff.headline("A", "B"),
                       diff.setup.empty() ? "" : "The runs differ in:\n" + notesText(diff.setup) + "\n",
                       scoreTable(diff, tolerance) + approximationsText(diff) + partTable(diff.parts)
                           + timeTable(diff.time),
                       tensorTable("Tensors whose decisions changed", diff.tensors, true),
                       tensorTable("Tensors that the two winners treat differently", diff.winnerTensors, false),
                       regressionText(diff.worstRegression()), verdictText(diff.exceeds(tolerance), tolerance));
}

std::string diffText(const FolderDiff& diff, Tolerance tolerance)
{
    Rows rows{{"record", "winner A", "winner B", "change", "tensors changed", "worst regression", ""}};
    std::vector<std::string> notes;
    std::string approximations;
    std::size_t feasible = 0;
    for (const auto& [name, pair] : diff.pairs) {
        std::vector<std::string>& row = rows.emplace_back(rowOf(name, pair.winner));
        row.insert(row.end(),
                   {std::to_string(pair.tensors.size()), regressionText(pair.worstRegression()),
                    pair.exceeds(tolerance) ? "beyond tolerance" : ""});
        for (const std::string& change : pair.setup)
            notes.push_back(fmt::format("{}: {}", name, change));
        if (const std::string moved = pair.time.headline(); !moved.empty())
            notes.push_back(fmt::format("{}: {}", name, moved));
        approximations += approximationsText(pair, "/" + name);
        feasible += pair.winner.cyclesRatio() ? 1 : 0;
    }
    for (const std::string& name : diff.onlyBefore)
        notes.push_back(name + " is only in A");
    for (const std::string& name : diff.onlyAfter)
        notes.push_back(name + " is only in B");

    const std::optional<double> mean = diff.geometricMean();
    const FolderDiff::Pair* worst = diff.worstPair();
    return fmt::format("{}{}\nGeometric mean of the winners' cycles, over {} of {} pairs: {}\nWorst regression: {}\n{}",
                       tableText(rows, "lrrrrll"), notesText(notes) + approximations, feasible, diff.pairs.size(),
                       mean ? ratioText(*mean) : "none",
                       worst ? printable(worst->name) + ", " + regressionText(worst->diff.worstRegression()) : "none",
                       verdictText(diff.exceeds(tolerance), tolerance));
}

void writeDiffMembers(JsonWriter& json, const RecordDiff& diff, Tolerance tolerance)
{
    json.member("within_tolerance", !diff.exceeds(tolerance));
    writeTexts(json, "setup", diff.setup);
    for (const auto& [key, change] :
         {std::pair("best", &diff.winner), std::pair("stock", &diff.stock), std::pair("baseline", &diff.baseline)}) {
        writeChangeMembers(json.key(key).beginObject(), *change, tolerance);
        json.endObject();
    }
    writeWorst(json, diff.worstRegression(), tolerance);
    writeApproximation(json, diff.statsBefore, diff.winner.before, "approximated_in_a");
    writeApproximation(json, diff.statsAfter, diff.winner.after, "approximated_in_b");
    json.key("cells").beginArray();
    for (const CellId id : diff.grid.cells()) {
        writeKnobMembers(json.beginObject(), diff.knobs[id]);
        if (!diff.grid.isOfKnobs())
            writePointMember(json, diff.grid.pointOf(id));
        writeChangeMembers(json, diff.cells[id], tolerance);
        json.endObject();
    }
    json.endArray().key("parts").beginArray();
    for (const ScoreChange& part : diff.parts) {
        json.beginObject().member("name", part.label).member("cycles_a", part.before.cycles);
        json.member("cycles_b", part.after.cycles).endObject();
    }
    writeTimeChanges(json.endArray(), diff.time);
    writeTensors(json, "tensors", diff.tensors);
    writeTensors(json, "best_tensors", diff.winnerTensors);
}

void writeDiffMembers(JsonWriter& json, const FolderDiff& diff, Tolerance tolerance)
{
    json.member("within_tolerance", !diff.exceeds(tolerance)).member("geometric_mean", diff.geometricMean());
    const FolderDiff::Pair* worst = diff.worstPair();
    writeWorst(json, worst ? worst->diff.worstRegression() : nullptr, tolerance, worst ? worst->name : "");
    writeTexts(json, "only_in_a", diff.onlyBefore);
    writeTexts(json, "only_in_b", diff.onlyAfter);
    json.key("records").beginArray();
    for (const auto& [name, pair] : diff.pairs) {
        writeDiffMembers(json.beginObject().member("record", name), pair, tolerance);
        json.endObject();
    }
    json.endArray();
}

} // namespace pga
