#include "core/output/report/text_report.h"

#include "core/base/support/figures.h"
#include "core/base/support/printable.h"
#include "core/explore/diagnose/remedies.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/sweep/questions.h"
#include "core/explore/sweep/rates.h"
#include "core/explore/sweep/scenario.h"
#include "core/explore/sweep/summary.h"
#include "core/output/report/parts_report.h"

#include <fmt/format.h>

namespace pga {
namespace {

/// Latency and throughput. A map of the knobs has its lines alone.
std::string mapsText(const SweepResult& result, const Overview& overview)
{
    const auto mapOf = [&](std::string_view title, const auto& textOf) {
        return mapText(title, result.grid, winnerOf(result), [&](CellId id) {
            const Score& score = result.cells[id]->score;
            return score.feasible() ? (score.fitsHbm() ? "" : "!") + textOf(score) : "-1";
        });
    };
    std::string key = winnerOf(result).valid() ? "* is the best. " : "";
    if (std::ranges::any_of(result.cells, [](const auto& cell) { return !cell->score.fitsHbm(); }))
        key += "! does not fit in HBM. ";
    for (const Axis* axis : result.grid.axes()) {
        if (const std::string own = ownValueText(*axis, result.grid, overview); !own.empty())
            key += fmt::format("For {}, {}. ", axis->name, own);
    }
    return "\n" + mapOf("Latency of one core", [](const Score& score) { return figure::duration(score.latency()); })
        + mapOf("Throughput of a chip, in items/s",
                [](const Score& score) { return figure::plain(score.itemsPerSecond()); })
        + (key.empty() ? key : key.substr(0, key.size() - 1) + '\n');
}

} // namespace

std::string overviewText(const Overview& overview)
{
    const ModuleStats& stats = overview.stats;
    const std::string parts = partsNote(overview);
    return fmt::format("{} instructions, {} tensors, {} MACs and {} of I/O, {}\n{}",
                       figure::exact(static_cast<std::int64_t>(stats.instructions)),
                       figure::exact(static_cast<std::int64_t>(stats.tensors)),
                       figure::count(static_cast<double>(stats.macs)), figure::size(stats.ioBytes),
                       printable(settingsPhrase(overview.premises.settings)), parts.empty() ? parts : parts + "\n");
}

std::string scoresText(const std::vector<std::pair<std::string, Score>>& scores,
                       const std::optional<LowerBound>& lowerBound, const std::optional<Roofline>& roofline)
{
    const LowerBound bound = lowerBound.value_or(LowerBound());
    const bool hasBound = bound.cycles() > Cycles(0);
    std::vector<std::vector<std::string>> rows{
        {"", "cycles", "latency", "memeff", "HBM traffic", "spills", hasBound ? "over bound" : ""}};
    for (const auto& [name, score] : scores) {
        if (score.feasible()) {
            const std::optional<double> distance = distanceFromBound(score, bound.cycles());
            rows.push_back({name, std::to_string(score.cycles.value), figure::duration(score.latency()),
                            figure::plain(score.memeff()), figure::size(score.hbmBytes), figure::size(score.spillBytes),
                            distance ? figure::percent(*distance) : "", score.fitsHbm() ? "" : "does not fit in HBM"});
        } else {
            rows.push_back({name, "-1", "-1", "-1", "", "", "", "infeasible: " + score.reason});
        }
    }
    if (hasBound)
        rows.push_back({fmt::format("lower bound ({})", bound.limit()), std::to_string(bound.cycles().value)});
    if (roofline)
        rows.push_back({fmt::format("roofline ({})", roofline->limit()), std::to_string(roofline->cycles().value)});
    return tableText(rows, "lrrrrrrl");
}

std::string notesText(const std::vector<std::string>& notes)
{
    std::string text;
    for (const std::string& note : notes)
        text += "- " + printable(note) + "\n";
    return text;
}

std::string mapText(std::string_view title, const Grid& grid, CellId best,
                    const std::function<std::string(CellId)>& textOf)
{
    std::vector<std::vector<std::string>> rows{{grid.rows.name + (grid.isCurve() ? "" : " \\ " + grid.columns.name)}};
    for (std::size_t column = 0; column < grid.columnCount(); ++column)
        rows[0].push_back(grid.isCurve() ? "" : grid.columns.labelAt(column) + ' ');
    for (const CellId id : grid.cells()) {
        if (grid.columnOf(id) == 0)
            rows.push_back({grid.rows.labelAt(grid.rowOf(id))});
        rows.back().push_back(textOf(id) + (id == best ? "*" : " "));
    }
    return fmt::format("{}\n{}\n", title, tableText(rows, std::string(rows[0].size(), 'r')));
}

std::string sweepText(const Subject& subject, const SweepResult& result)
{
    std::string text;
    for (const CellId id : result.grid.cells())
        text += logLine(result, id) + "\n";
    if (!result.grid.isOfKnobs())
        text += mapsText(result, subject.overview);

    const CellId winner = winnerOf(result);
    const Overview overview = leadingOverviewOf(result, subject.overview);
    const Score leading = winningScoreOf(result);
    std::vector<std::pair<std::string, Score>> scores;
    if (winner.valid())
        scores.emplace_back(result.labelOf(winner, "winner"), leading);
    scores.emplace_back(result.stockId.valid() ? result.labelOf(result.stockId, "stock")
                                               : labelOf(result.stock->knobs, "stock"),
                        result.stock->score);
    if (result.stock->knobs.areSet())
        scores.emplace_back("baseline", *result.baseline);
    if (overview.compiledBy && !result.grid.isScenario())
        scores = {{"replay", leading}};

    Summary summary = summarize(result, subject.overview);
    const std::string note = rooflineNote(overview.roofline.value_or(Roofline()), overview.boundCycles(), leading);
    if (winner.valid() && !note.empty())
        summary.findings.push_back(note);
    if (winner.valid() && !result.grid.changesModule())
        summary.findings.push_back((overview.compiledBy ? "It achieves " : "The winner achieves ")
                                   + Rates(overview, subject.target(), leading).text() + ".");
    if (const std::string hint = parametersNote(axisOfferOf(subject)); !hint.empty() && result.grid.isOfKnobs()) {
        summary.findings.push_back(hint + " Name them with --rows and --columns.");
    } else if (const std::optional<Question> next = questionAfterFlatMap(subject.overview, result)) {
        summary.findings.push_back(fmt::format("This map is flat. For one that is not, try --rows {} --columns {}.",
                                               next->grid->rows.name, next->grid->columns.name));
    }
    if (asksForSpeed(subject.overview, result) && subject.isGraph())
        summary.findings.emplace_back(
            "Casts, narrower weights or a larger batch often gain more. `pga report` tries them.");
    // A bound holds for one module, and the winner may have another than the stock cell.
    const Overview bounds = winner.valid() && result.grid.changesModule() ? Overview() : subject.overview;
    return fmt::format("{}\n{}{}\n\n{}{}\n{}{}", text, overviewText(subject.overview), summary.headline,
                       scoresText(scores, bounds.lowerBound, bounds.roofline), partsText(overview, leading),
                       notesText(summary.findings), notesText(summary.caveats));
}

} // namespace pga
