#include "core/base/support/figures.h"
#include "core/output/html/maps.h"
#include "core/output/html/pages.h"
#include "core/output/report/diff_report.h"

#include <algorithm>

namespace pga {
namespace {

constexpr std::size_t mostChangesOnPage = 20;

std::vector<std::string> scoreRowOf(const std::string& label, const ScoreChange& change)
{
    const auto timeOf = [](const Score& score) {
        return score.feasible() ? figure::duration(score.cycles) : "infeasible";
    };
    return {label, timeOf(change.before), timeOf(change.after), changeText(change)};
}

std::string wholeDiffPage(std::string_view nameBefore, std::string_view nameAfter, Html body,
                          std::vector<std::string> warnings)
{
    warnings.emplace_back("Times are simulated, and leave out the launch.");
    body += sectionHtml("Assumptions", listHtml(warnings));
    return pageOf(fmt::format("From {} to {}", nameBefore, nameAfter),
                  fmt::format("A is {}, and B is {}.", nameBefore, nameAfter), body);
}

} // namespace

std::string diffPageOf(const RecordDiff& diff, std::string_view nameBefore, std::string_view nameAfter)
{
    Html body = headlineHtml(diff.headline(nameBefore, nameAfter), html("<p>{}</p>", diff.time.headline()));
    body += sectionHtml("The runs differ in", listHtml(diff.setup));
    const auto [operators, causes, lanes] = timeRowsOf(diff.time, mostChangesOnPage);
    body += sectionHtml("Operators that moved", tableHtml(operators, "lrrrl"));
    if (operators.size() > 1)
        body += sectionHtml(
            "Causes and engines",
            html(R"(<div class="row maps">{}{}</div>)", tableHtml(causes, "lrrr"), tableHtml(lanes, "lrrr")));

    std::vector<std::vector<std::string>> scores{{"", "time A", "time B", "change"}};
    for (const ScoreChange* change : {&diff.winner, &diff.stock, &diff.baseline}) {
        if (change != &diff.winner || diff.hasWinners)
            scores.push_back(scoreRowOf(change->label, *change));
    }
    body += sectionHtml("Cells", html("{}<p></p>{}", tableHtml(scores, "lrrr"), mapsHtml(mapsOf(diff))));

    std::vector<std::vector<std::string>> tensors{{"tensor", "in A", "in B", "first in cell"}};
    for (const CutChange& change : std::span(diff.tensors).first(std::min(diff.tensors.size(), mostChangesOnPage)))
        tensors.push_back({change.name, cutText(change.before), cutText(change.after), change.firstLabel});
    body += sectionHtml(fmt::format("Tensors whose decisions changed ({})", diff.tensors.size()),
                        tableHtml(tensors, "llll"));
    return wholeDiffPage(nameBefore, nameAfter, body, diff.warnings);
}

std::string diffPageOf(const FolderDiff& diff, std::string_view nameBefore, std::string_view nameAfter)
{
    std::vector<std::vector<std::string>> rows{{"record", "winner A", "winner B", "change", ""}};
    for (const auto& [name, pair] : diff.pairs)
        rows.emplace_back(scoreRowOf(name, pair.winner)).push_back(pair.time.headline());
    const std::optional<double> mean = diff.geometricMean();
    Html body = headlineHtml(mean ? fmt::format("The winners' cycles from {} to {}, as a geometric mean: {}.",
                                                nameBefore, nameAfter, ratioText(*mean))
                                  : "No record has a winner on both sides.");
    body += sectionHtml("Records", tableHtml(rows, "lrrrl"));
    body += sectionHtml("Only in A", listHtml(diff.onlyBefore));
    body += sectionHtml("Only in B", listHtml(diff.onlyAfter));
    return wholeDiffPage(nameBefore, nameAfter, body, diff.warnings());
}

} // namespace pga
