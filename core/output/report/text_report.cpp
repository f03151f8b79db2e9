#include "core/output/report/text_report.h"

#include "core/base/support/printable.h"
#include "core/explore/sweep/rates.h"
#include "core/explore/sweep/settings_text.h"
#include "core/explore/sweep/summary.h"
#include "core/output/report/parts_report.h"

#include <fmt/core.h>

namespace pga {
namespace {

/// In characters: UTF-8's continuation bytes take no room.
std::size_t widthOf(std::string_view text)
{
    return static_cast<std::size_t>(std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80; }));
}

} // namespace

std::string tableText(const std::vector<std::vector<std::string>>& rows, std::string_view alignment)
{
    std::vector<std::size_t> widths(alignment.size());
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], widthOf(printable(row[column])));
    }
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string entry = printable(row[column]);
            const std::string padding(widths[column] - widthOf(entry), ' ');
            text += (alignment[column] == 'r' ? padding + entry : entry + padding) + "  ";
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

std::string overviewText(const Overview& overview)
{
    const ModuleStats& stats = overview.stats;
    const std::string parts = partsNote(overview);
    return fmt::format("{} instructions, {} tensors, {} MACs and {} I/O bytes, {}\n{}", stats.instructions,
                       stats.tensors, stats.macs, stats.ioBytes.value,
                       printable(settingsPhrase(overview.premises.settings)), parts.empty() ? parts : parts + "\n");
}

std::string scoresText(const std::vector<std::pair<std::string, Score>>& scores,
                       const std::optional<LowerBound>& lowerBound, const std::optional<Roofline>& roofline)
{
    const LowerBound bound = lowerBound.value_or(LowerBound());
    const bool hasBound = bound.cycles() > Cycles(0);
    std::vector<std::vector<std::string>> rows{
        {"", "cycles", "time_us", "memeff", "HBM bytes", "spill bytes", hasBound ? "over bound" : ""}};
    for (const auto& [name, score] : scores) {
        if (score.feasible()) {
            const std::optional<double> distance = distanceFromBound(score, bound.cycles());
            rows.push_back({name, std::to_string(score.cycles.value), fmt::format("{:.1f}", score.timeUs()),
                            fmt::format("{:.3f}", score.memeff()), std::to_string(score.hbmBytes.value),
                            std::to_string(score.spillBytes.value),
                            distance ? fmt::format("{:.1f}%", *distance * 100) : "",
                            score.fitsHbm() ? "" : "does not fit in HBM"});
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

std::string sweepText(const Subject& subject, const SweepResult& result)
{
    const Overview& overview = subject.overview;
    std::string text;
    for (const std::optional<Cell>& cell : result.cells) {
        if (cell)
            text += logLine(*cell) + "\n";
    }
    std::vector<std::pair<std::string, Score>> scores;
    if (const CellId winner = winnerOf(result); winner.valid())
        scores.emplace_back(labelOf(result.cells[winner]->knobs, "winner"), result.cells[winner]->score);
    if (result.stock)
        scores.emplace_back(labelOf(stockKnobs, "stock"), result.stock->score);
    if (result.baseline)
        scores.emplace_back("baseline", *result.baseline);
    Summary summary = summarize(result, overview);
    const std::string note =
        rooflineNote(overview.roofline.value_or(Roofline()), overview.boundCycles(), winningScoreOf(result));
    if (!note.empty())
        summary.findings.push_back(note);
    if (const Score winner = winningScoreOf(result); winner.feasible())
        summary.findings.push_back("The winner achieves " + Rates(overview.stats, subject.target(), winner).text()
                                   + ".");
    return fmt::format("{}\n{}{}\n\n{}{}\n{}{}", text, overviewText(overview), summary.headline,
                       scoresText(scores, overview.lowerBound, overview.roofline),
                       partsText(overview, winningScoreOf(result)), notesText(summary.findings),
                       notesText(summary.caveats));
}

} // namespace pga
