#include "core/explore/sweep/scenario.h"

#include "core/base/support/figures.h"
#include "core/explore/load/dimensions.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/sweep/trends.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace pga {
namespace {

Paces pacesOf(const SweepResult& result)
{
    const auto fits = [](const std::optional<Cell>& cell) {
        return cell && cell->score.feasible() && cell->score.fitsHbm();
    };
    const bool anyFits = std::ranges::any_of(result.cells, fits);
    Paces paces;
    for (const std::optional<Cell>& cell : result.cells) {
        const bool counts = anyFits ? fits(cell) : cell && cell->score.feasible();
        paces.add(counts ? std::optional(Pace{std::max(cell->score.timeUs(), 1e-3), cell->score.itemsPerSecond(),
                                              noisePercentOf(cell->score)})
                         : std::nullopt);
    }
    return paces;
}

/// The winner under another goal.
CellId bestFor(const SweepResult& result, Goal goal)
{
    SweepResult other = result;
    other.goal = goal;
    return winnerOf(other);
}

std::string outcomeText(const SweepResult& result, CellId id)
{
    const Score& score = result.cells[id]->score;
    return fmt::format("{}: {} a chip, at {}", result.labelOf(id), throughputText(score),
                       figure::duration(score.latency()));
}

std::string goalText(const SweepResult& result)
{
    constexpr auto bests =
        enumNames<Objective>("", "highest memeff", "least spill", "lowest latency", "best throughput");
    const std::string limit = result.goal.maxLatency ? " within " + figure::duration(*result.goal.maxLatency) : "";
    if (const CellId winner = winnerOf(result); winner.valid())
        return fmt::format("The {}{} is at {}.", bests[result.goal.ranksBy()], limit, outcomeText(result, winner));
    return fmt::format("No cell runs{}. The quickest is {}.", limit,
                       outcomeText(result, bestFor(result, Objective::Latency)));
}

/// Where the axes are only better and worse hardware, it goes without saying which cell is best.
bool tradesLatency(const Grid& grid)
{
    return std::ranges::any_of(grid.axes(), [](const Axis* axis) { return isBatchName(settingOf(*axis).dimension); })
        && std::ranges::all_of(grid.axes(), [](const Axis* axis) { return constantWithKey(axis->name) == nullptr; });
}

} // namespace

Summary summarizeScenarios(const SweepResult& result)
{
    Summary summary{.findings = shortcomingsOf(result)};
    const bool isComplete = result.hasAllCells();
    const CellId fastest = bestFor(result, Objective::Throughput);
    if (!isComplete || !fastest.valid()) {
        summary.headline = isComplete ? "No cell is feasible." : "The map is not complete yet.";
        return summary;
    }
    std::vector<std::string> sentences =
        trendsOf(result.grid, pacesOf(result), referenceCellOf(result.grid, result.stockId));
    if (result.goal.isStated()) {
        summary.findings.insert(summary.findings.begin(), sentences.begin(), sentences.end());
        sentences = {goalText(result)};
    } else if (sentences.empty()) {
        sentences.push_back(outcomeText(result, fastest) + '.');
    } else if (tradesLatency(result.grid)) {
        summary.findings.insert(
            summary.findings.begin(),
            fmt::format("The best throughput is at {}. Give a maximum latency for the best within it.",
                        outcomeText(result, fastest)));
    }
    summary.headline = fmt::to_string(fmt::join(sentences, " "));
    return summary;
}

std::string ownValueText(const Axis& axis, const Grid& grid, const Overview& overview)
{
    const Constant* constant = constantWithKey(axis.name);
    if (constant == nullptr || !overview.ownTarget || grid.axisNamed("target") != nullptr)
        return {};
    const double own = constant->access.read(*overview.ownTarget);
    return fmt::format("1x is {:.{}f} {}", own, own == std::round(own) ? 0 : 1, unitOfConstant(axis.name));
}

std::string throughputText(const Score& score)
{
    return figure::plain(score.itemsPerSecond()) + " items/s";
}

std::string targetsNote(const std::string& first, const Score& onFirst, const std::string& second,
                        const Score& onSecond)
{
    if (first == second)
        return {};
    std::string note = "Each time is that of one physical NeuronCore.";
    if (onFirst.itemsPerSecond() <= 0 || onSecond.itemsPerSecond() <= 0)
        return note;
    return fmt::format("{} With a copy on each core, a chip does {} items/s on {}, and {} on {}.", note,
                       figure::plain(onFirst.itemsPerSecond()), first, figure::plain(onSecond.itemsPerSecond()),
                       second);
}

} // namespace pga
