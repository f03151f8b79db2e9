#include "core/explore/suite/suite_result.h"

#include "core/explore/sweep/combination.h"

#include <algorithm>
#include <tuple>

namespace pga {

ModuleOutcome::ModuleOutcome(const Overview& overview, const SweepResult& result)
    : targetName(overview.targetName)
    , isLowered(overview.isLowered)
    , isByParts(overview.isByParts())
    , stock(result.stock->score.cycles)
{
    for (const std::optional<Cell>& cell : result.cells)
        cycles.add(cell->score.cycles);
    if (const CellId winner = winnerOf(result); winner.valid())
        best = result.cells[winner];
}

void SuiteModule::setOutcome(std::shared_ptr<const ModuleOutcome> swept, Origin from)
{
    outcome = std::move(swept);
    origin = from;
    if (outcome->stock < Cycles(0))
        failure = "its stock cell is infeasible, so there is nothing to set its cells against";
}

std::optional<double> SuiteModule::overOwnBest(CellId cell) const
{
    if (!cell.valid() || !counts() || !outcome->best || outcome->cycles[cell] < Cycles(0))
        return std::nullopt;
    return cyclesRatio(outcome->cycles[cell], outcome->best->score.cycles);
}

std::string SuiteResult::nameOf(const SuiteModule& module) const
{
    const bool isVaried = module.variant.valid() && !variants[module.variant].label.empty();
    return isVaried ? module.file + " (" + variants[module.variant].label + ")" : module.file;
}

std::vector<std::filesystem::path> SuiteResult::files() const
{
    std::vector<std::filesystem::path> paths;
    for (const SuiteModule& module : modules)
        paths.push_back(module.path);
    for (const Variant& variant : variants)
        paths.emplace_back(variant.settings.target);
    return paths;
}

bool SuiteResult::isLowered() const
{
    return std::ranges::any_of(modules,
                               [](const SuiteModule& module) { return module.counts() && module.outcome->isLowered; });
}

std::size_t SuiteResult::doneCount() const
{
    return static_cast<std::size_t>(std::ranges::count_if(modules, &SuiteModule::isDone));
}

SuiteCells cellsOf(const SuiteResult& result)
{
    std::vector<std::pair<std::string, const ModuleOutcome*>> counted;
    for (const SuiteModule& module : result.modules) {
        if (module.counts())
            counted.emplace_back(result.nameOf(module), module.outcome.get());
    }
    SuiteCells cells;
    for (const CellId id : idRange<CellId>(0, counted.empty() ? 0 : result.grid.size())) {
        Combination all;
        for (const auto& [name, outcome] : counted) {
            const Cycles cycles = outcome->cycles[id];
            all.add(name, {.score = {.reason = cycles < Cycles(0) ? "infeasible" : "", .cycles = cycles}}, 1,
                    outcome->stock);
        }
        cells.add({result.grid.knobsOf(id), all.feasible() ? all.geometricMean() : -1,
                   all.feasible() ? all.worstRatio() : -1, all.worstName()});
    }
    return cells;
}

CellId bestOf(const SuiteCells& cells)
{
    const auto rank = [&](CellId id) {
        const SuiteCell& cell = cells[id];
        return std::tuple(cell.geometricMean, cell.worst, cell.knobs.threshold, cell.knobs.level);
    };
    CellId best;
    for (const CellId id : cells.ids()) {
        if (cells[id].feasible() && (!best.valid() || rank(id) < rank(best)))
            best = id;
    }
    return best;
}

} // namespace pga
