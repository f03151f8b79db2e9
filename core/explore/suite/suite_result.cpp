#include "core/explore/suite/suite_result.h"

#include "core/explore/sweep/combination.h"

#include <algorithm>
#include <tuple>

namespace pga {

namespace {

template <typename ScoreOf>
SuiteCell combined(const SuiteResult& result, Knobs knobs, const ScoreOf& scoreOf)
{
    Combination all;
    std::size_t misfits = 0;
    for (const SuiteModule& module : result.modules) {
        if (!module.counts())
            continue;
        const Score& score = scoreOf(module.outcome->result);
        all.add(result.nameOf(module), {.score = {.reason = score.reason, .cycles = score.cycles}}, 1,
                module.outcome->stock());
        misfits += score.fitsHbm() ? 0 : 1;
    }
    return {knobs, all.feasible() ? all.geometricMean() : -1, all.feasible() ? all.worstRatio() : -1, all.worstName(),
            misfits};
}

} // namespace

ModuleOutcome::ModuleOutcome(const Overview& overview, SweepResult swept)
    : premises(overview.premises.of(swept))
    , isLowered(overview.isLowered)
    , result(std::move(swept))
{
    if (const CellId winner = winnerOf(result); winner.valid())
        best = result.cells[winner];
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
        cells.add(combined(result, result.grid().knobsOf(id),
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
    return best.valid() ? adviceAmong(cells[best].standing(), stockOf(result).standing(), baselineOf(result).standing())
                        : std::nullopt;
}

CellId bestOf(const SuiteCells& cells)
{
    const auto rank = [&](CellId id) {
        const SuiteCell& cell = cells[id];
        return std::tuple(cell.misfits, cell.geometricMean, cell.worst, cell.knobs.threshold, cell.knobs.level);
    };
    CellId best;
    for (const CellId id : cells.ids()) {
        if (cells[id].feasible() && (!best.valid() || rank(id) < rank(best)))
            best = id;
    }
    return best;
}

} // namespace pga
