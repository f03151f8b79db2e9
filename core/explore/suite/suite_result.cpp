#include "core/explore/suite/suite_result.h"

#include "core/explore/evaluate/combination.h"
#include "core/explore/sweep/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

namespace pga {

namespace {

/// The geometric mean over the modules that count. It does not depend on their order.
template <typename RatioOf>
double meanOf(const SuiteResult& result, const RatioOf& ratioOf)
{
    std::multiset<double> logarithms;
    for (const SuiteModule& module : result.modules) {
        if (module.counts())
            logarithms.insert(std::log(ratioOf(module.outcome->result)));
    }
    return std::exp(std::accumulate(logarithms.begin(), logarithms.end(), 0.0)
                    / static_cast<double>(logarithms.size()));
}

template <typename ScoreOf>
SuiteCell combined(const SuiteResult& result, Knobs knobs, const ScoreOf& scoreOf)
{
    const Goal& goal = result.settings.goal;
    Combination all;
    SuiteCell cell{knobs};
    bool isAdmitted = result.canHaveBest();
    for (const SuiteModule& module : result.modules) {
        if (!module.counts())
            continue;
        const Score& score = scoreOf(module.outcome->result);
        const Score& stock = module.outcome->result.stock->score;
        all.add(result.nameOf(module), {.score = {.reason = score.reason, .cycles = score.cycles}}, 1, stock.cycles);
        cell.misfits += score.fitsHbm() ? 0 : 1;
        isAdmitted = isAdmitted && goal.admits(score);
    }
    cell.worstModule = all.worstName();
    if (!all.feasible())
        return cell;
    cell.geometricMean = all.geometricMean();
    cell.worst = all.worstRatio();
    cell.latency = meanOf(result, [&](const SweepResult& own) {
        return cyclesRatio(scoreOf(own).latency(), own.stock->score.latency());
    });
    // A record of an older format has no items, and all its cells do the same number.
    cell.throughput = meanOf(result,
                             [&](const SweepResult& own) {
                                 return static_cast<double>(std::max<std::int64_t>(scoreOf(own).chipItems, 1))
                                     / static_cast<double>(std::max<std::int64_t>(own.stock->score.chipItems, 1));
                             })
        / cell.latency;
    if (isAdmitted && goal.ranksBy() == Objective::Throughput)
        cell.cost = 1 / cell.throughput;
    else if (isAdmitted)
        cell.cost = goal.ranksBy() == Objective::Latency ? cell.latency : cell.geometricMean;
    return cell;
}

} // namespace

ModuleOutcome::ModuleOutcome(const Overview& overview, SweepResult swept)
    : premises(premisesWithCellsOf(overview, swept))
    , isLowered(overview.isLowered)
    , result(std::move(swept))
    , bestId(winnerOf(result))
{
    if (bestId.valid())
        best = result.cells[bestId];
}

void SuiteModule::setOutcome(std::shared_ptr<const ModuleOutcome> swept, Origin from)
{
    outcome = std::move(swept);
    origin = from;
    warnings = outcome->premises.warnings;
    if (outcome->stock() < Cycles(0))
        failure = "its stock cell is infeasible, so there is nothing to set its cells against";
}

std::optional<double> SuiteModule::overOwnBest(CellId cell) const
{
    if (!cell.valid() || !counts() || !outcome->best || outcome->cyclesIn(cell) < Cycles(0))
        return std::nullopt;
    return cyclesRatio(outcome->cyclesIn(cell), outcome->best->score.cycles);
}

std::string SuiteResult::nameOf(const SuiteModule& module) const
{
    const bool isVaried = module.variant.valid() && !variants[module.variant].label.empty();
    return isVaried ? module.file + " (" + variants[module.variant].label + ")" : module.file;
}

std::vector<std::filesystem::path> SuiteResult::files() const
{
    std::vector<std::filesystem::path> paths;
    for (const SuiteModule& module : modules) {
        paths.insert(paths.end(), module.input.files.begin(), module.input.files.end());
        paths.push_back(module.record);
    }
    for (const Variant& variant : variants)
        paths.emplace_back(variant.settings.target);
    if (const Axis* targets = grid().axisNamed("target"))
        paths.insert(paths.end(), targets->values.begin(), targets->values.end());
    return paths;
}

std::vector<std::string> SuiteResult::allWarnings() const
{
    std::vector<std::string> all = warnings;
    for (const SuiteModule& module : modules) {
        for (const std::string& warning : module.warnings)
            all.push_back(nameOf(module) + ": " + warning);
    }
    return all;
}

bool SuiteResult::isLowered() const
{
    return std::ranges::any_of(modules,
                               [](const SuiteModule& module) { return module.counts() && module.outcome->isLowered; });
}

CellId SuiteResult::stockId() const
{
    const auto first = std::ranges::find_if(modules, &SuiteModule::counts);
    return first == modules.end() ? grid().cellWith(pointOf(stockKnobs)) : first->outcome->result.stockId;
}

std::size_t SuiteResult::doneCount() const
{
    return static_cast<std::size_t>(std::ranges::count_if(modules, &SuiteModule::isDone));
}

SuiteCells cellsOf(const SuiteResult& result)
{
    SuiteCells cells;
    if (std::ranges::none_of(result.modules, &SuiteModule::counts))
        return cells;
    for (const CellId id : result.grid().cells())
        cells.add(combined(result, settingsAt(result.settings, result.grid().pointOf(id)).knobs(),
                           [&](const SweepResult& own) -> const Score& { return own.cells[id]->score; }));
    return cells;
}

SuiteCell stockOf(const SuiteResult& result)
{
    return combined(result, stockKnobs, [](const SweepResult& own) -> const Score& { return own.stock->score; });
}

SuiteCell baselineOf(const SuiteResult& result)
{
    return combined(result, {}, [](const SweepResult& own) -> const Score& { return *own.baseline; });
}

std::optional<Advice> adviceOf(const SuiteResult& result, const SuiteCells& cells)
{
    const CellId best = bestOf(cells);
    if (best.valid() && result.grid().isScenario())
        return Advice::Winner;
    return best.valid() ? adviceAmong(cells[best].standing(), stockOf(result).standing(), baselineOf(result).standing())
                        : std::nullopt;
}

CellId bestOf(const SuiteCells& cells)
{
    const auto rank = [&](CellId id) {
        const SuiteCell& cell = cells[id];
        return std::tuple(cell.misfits, cell.cost, cell.worst, cell.knobs.threshold, cell.knobs.level);
    };
    CellId best;
    for (const CellId id : cells.ids()) {
        if (cells[id].cost && (!best.valid() || rank(id) < rank(best)))
            best = id;
    }
    return best;
}

} // namespace pga
