#include "core/explore/suite/suite_summary.h"

#include "core/base/support/figures.h"
#include "core/explore/sweep/axis_findings.h"
#include "core/explore/sweep/scenario.h"
#include "core/explore/sweep/trends.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace pga {
namespace {

std::string modulesText(std::ptrdiff_t count)
{
    return fmt::format("{} module{}", count, count == 1 ? "" : "s");
}

std::vector<std::string> suiteTrends(const SuiteResult& result, const SuiteCells& cells)
{
    Paces paces;
    for (const SuiteCell& cell : cells)
        paces.add(cell.feasible() ? std::optional(Pace{cell.latency, cell.throughput}) : std::nullopt);
    return trendsOf(result.grid(), paces, referenceCellOf(result.grid(), result.stockId()));
}

std::string scenarioHeadline(const SuiteResult& result, const SuiteCells& cells)
{
    const std::string modules = modulesText(std::ranges::count_if(result.modules, &SuiteModule::counts));
    if (const CellId id = bestOf(cells); id.valid()) {
        return fmt::format("The best shared cell is {}: {} the throughput of the stock cell, at {} its latency, in the "
                           "geometric mean of {}.",
                           result.grid().labelOf(id), figure::times(cells[id].throughput),
                           figure::times(cells[id].latency), modules);
    }
    const std::vector<std::string> trends = suiteTrends(result, cells);
    return trends.empty() ? "No cell is feasible for every module."
                          : fmt::format("{} That is in the geometric mean of {}.", fmt::join(trends, " "), modules);
}

std::string suiteHeadline(const SuiteResult& result, const SuiteCells& cells)
{
    const CellId id = bestOf(cells);
    if (cells.empty())
        return result.isFinished() ? "No module could be swept." : "No module is swept yet.";
    if (!id.valid() && result.settings.goal.maxLatency)
        return fmt::format("In no cell does every module run within {}.",
                           figure::duration(*result.settings.goal.maxLatency));
    if (result.grid().isScenario())
        return scenarioHeadline(result, cells);
    const std::string stock = stockNameOf(result.grid());
    if (!id.valid())
        return "No cell is feasible for every module. Keep " + stock + ".";
    const SuiteCell& best = cells[id];
    const std::string gain =
        fmt::format("{} {} cycles than stock, in the geometric mean of {}",
                    figure::percent(std::abs(1 - best.geometricMean)), best.geometricMean <= 1 ? "fewer" : "more",
                    modulesText(std::ranges::count_if(result.modules, &SuiteModule::counts)));
    if (!result.isFinished())
        return fmt::format("Best so far {}: {}.", result.grid().labelOf(id), gain);
    const std::optional<Advice> advice = adviceOf(result, cells);
    if (advice == Advice::Baseline) {
        return fmt::format("Split nothing: {} fewer cycles than the best shared cell {}, in the geometric mean.",
                           figure::percent(1 - baselineOf(result).geometricMean / best.geometricMean),
                           result.grid().labelOf(id));
    }
    if (advice == Advice::Stock && best.geometricMean >= 1)
        return fmt::format("Keep {}: no shared cell does better.", stock);
    if (advice == Advice::Stock)
        return fmt::format("Keep {}. The best shared cell {} is a near-tie: {}.", stock, result.grid().labelOf(id),
                           gain);
    return fmt::format("Use the shared cell {}: {}.", result.grid().labelOf(id), gain);
}

void addCostsOfSharing(const SuiteResult& result, const SuiteCell& best, CellId id, std::vector<std::string>& findings)
{
    findings.push_back(best.worst > 1 ? fmt::format("The best shared cell is worst for {}, at {} against stock.",
                                                    best.worstModule, percentOverText(best.worst))
                                      : "The best shared cell makes no module slower than the stock cell does.");
    const auto costOf = [&](const SuiteModule& module) { return module.overOwnBest(id).value_or(1); };
    const SuiteModule& loser = *std::ranges::max_element(result.modules, {}, costOf);
    findings.push_back(costOf(loser) > 1 ? fmt::format("Against each module's own winner it costs at most {}, in {}.",
                                                       percentOverText(costOf(loser)), result.nameOf(loser))
                                         : "No module's own winner is faster.");
}

void addGridFindings(const Grid& grid, const SuiteCells& cells, CellId best, std::vector<std::string>& findings)
{
    const auto idleness = [&](const Axis& axis) {
        const auto same = [&](CellId a, CellId b) { return cells[a].geometricMean == cells[b].geometricMean; };
        return isIdle(grid, axis, same) ? std::optional<std::string>(" in any module's cycles") : std::nullopt;
    };
    addAxisFindings(grid, best, "It", idleness, findings);
}

} // namespace

Summary summarize(const SuiteResult& result, const SuiteCells& cells)
{
    const auto countOf = [&](const auto& holds) {
        return std::ranges::count_if(
            result.modules, [&](const SuiteModule& module) { return module.counts() && holds(*module.outcome); });
    };
    Summary summary{suiteHeadline(result, cells), {}, caveatsFor({.isLowered = result.isLowered()})};
    if (const CellId best = bestOf(cells); best.valid()) {
        if (result.grid().isScenario()) {
            summary.findings = suiteTrends(result, cells);
        } else {
            addCostsOfSharing(result, cells[best], best, summary.findings);
            addGridFindings(result.grid(), cells, best, summary.findings);
        }
        if (const auto misfits = static_cast<std::ptrdiff_t>(cells[best].misfits); misfits > 0)
            summary.headline.insert(
                0, fmt::format("{} {} not fit in HBM. ", modulesText(misfits), misfits == 1 ? "does" : "do"));
    }
    if (const auto count = countOf(std::mem_fn(&ModuleOutcome::isByParts)); count > 0)
        summary.findings.push_back(fmt::format("Estimated by parts: {}.", modulesText(count)));
    const auto isGuessed = [](const ModuleOutcome& outcome) {
        return outcome.best && outcome.best->score.approximatedShare() >= 0.1;
    };
    if (const auto count = countOf(isGuessed); count > 0)
        summary.findings.push_back(
            fmt::format("Approximated operators take a tenth or more of the cycles of {}.", modulesText(count)));
    const auto hasFailed = [](const SuiteModule& module) { return !module.failure.empty(); };
    if (const auto count = std::ranges::count_if(result.modules, hasFailed); count > 0)
        summary.findings.push_back(fmt::format("Failed, and left out of the cells: {}.", modulesText(count)));
    return summary;
}

std::string originsText(const SuiteResult& result)
{
    using enum SuiteModule::Origin;
    std::string parts;
    const auto add = [&](std::string_view what, const auto& holds) {
        if (const auto count = std::ranges::count_if(result.modules, holds); count > 0)
            parts += fmt::format("{} {} {}", parts.empty() ? ":" : ",", count, what);
    };
    for (const auto& [origin, what] :
         {std::pair(Swept, "swept"), {IdenticalFile, "identical to another"}, {Record, "from records"}})
        add(what, [from = origin](const SuiteModule& module) { return module.counts() && module.origin == from; });
    add("failed", [](const SuiteModule& module) { return !module.failure.empty(); });
    add("to go", [](const SuiteModule& module) { return !module.isDone(); });
    return modulesText(std::ssize(result.modules)) + parts + ".";
}

std::string percentOverText(double ratio)
{
    return std::abs(ratio - 1) < 0.0005 ? "0.0%" : fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

} // namespace pga
