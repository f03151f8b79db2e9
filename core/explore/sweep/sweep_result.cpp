#include "core/explore/sweep/sweep_result.h"

#include <algorithm>
#include <tuple>

namespace pga {
namespace {

/// The objective as a cost: less is better.
double costOf(const Score& score, Goal goal)
{
    switch (goal.ranksBy()) {
    case Objective::Memeff:
        return 1 / score.memeff();
    case Objective::Spill:
        return static_cast<double>(score.spillBytes.value);
    case Objective::Latency:
        return static_cast<double>(score.latency().value);
    case Objective::Throughput:
        return 1 / score.itemsPerSecond();
    case Objective::Time:
        break;
    }
    return static_cast<double>(score.cycles.value);
}

bool keepsUpWith(const Score& a, const Score& b, Goal goal)
{
    return standingOf(a, goal).keepsUpWith(standingOf(b, goal));
}

} // namespace

bool Standing::keepsUpWith(const Standing& other) const
{
    return shortcoming != infeasible
        && (shortcoming == other.shortcoming ? isNearOrBelow(cost, other.cost, noise)
                                             : shortcoming < other.shortcoming);
}

Standing standingOf(const Score& score, Goal goal)
{
    return goal.admits(score) ? Standing{score.fitsHbm() ? 0U : 1U, costOf(score, goal), noisePercentOf(score)}
                              : Standing{Standing::infeasible};
}

bool SweepResult::hasAllCells() const
{
    return std::ranges::all_of(cells, &std::optional<Cell>::has_value);
}

bool SweepResult::isFinished() const
{
    return baseline && stock && hasAllCells();
}

std::string SweepResult::labelOf(CellId cell, std::string_view word) const
{
    return word.empty() ? grid.labelOf(cell) : std::string(word) + ' ' + grid.labelOf(cell);
}

Premises premisesOf(const Overview& overview, const SweepResult& result)
{
    Premises premises = overview.premises;
    premises.settings.grid = result.grid;
    premises.settings.goal = result.goal;
    return premises;
}

bool isBetter(const Cell& a, const Cell& b, Goal goal)
{
    const auto rank = [&](const Cell& cell) {
        return std::tuple(!cell.score.fitsHbm(), costOf(cell.score, goal), cell.score.cycles, -cell.score.memeff(),
                          cell.knobs.threshold, cell.knobs.level);
    };
    return rank(a) < rank(b);
}

bool beats(const Score& a, const Score& b, Goal goal)
{
    const Standing first = standingOf(a, goal);
    const Standing second = standingOf(b, goal);
    return std::pair(first.shortcoming, first.cost) < std::pair(second.shortcoming, second.cost);
}

std::optional<double> distanceFromBound(const Score& score, Cycles bound)
{
    return score.feasible() && bound > Cycles(0) ? std::optional(ratio(score.cycles - bound, bound)) : std::nullopt;
}

CellId winnerOf(const SweepResult& result)
{
    CellId winner;
    if (!result.canHaveWinner())
        return winner;
    for (const CellId id : result.cells.ids()) {
        const std::optional<Cell>& cell = result.cells[id];
        if (cell && result.goal.admits(cell->score)
            && (!winner.valid() || isBetter(*cell, *result.cells[winner], result.goal)))
            winner = id;
    }
    return winner;
}

CellId referenceCellOf(const Grid& grid, CellId stockId)
{
    if (stockId.valid())
        return stockId;
    CellId cell(0);
    for (const Axis* axis : grid.axes()) {
        if (const auto own = std::ranges::find(axis->values, "1x"); own != axis->values.end())
            cell = grid.movedOn(*axis, cell, static_cast<std::size_t>(own - axis->values.begin()));
    }
    return cell;
}

CellId leadingCellOf(const SweepResult& result)
{
    if (result.canHaveWinner())
        return winnerOf(result);
    const CellId reference = referenceCellOf(result.grid, result.stockId);
    return result.cells[reference] ? reference : CellId();
}

bool hasAnswer(const SweepResult& result)
{
    return std::ranges::any_of(result.cells, [&](const auto& cell) { return cell && result.goal.admits(cell->score); });
}

Score winningScoreOf(const SweepResult& result)
{
    const CellId cell = leadingCellOf(result);
    return cell.valid() ? result.cells[cell]->score : Score{.reason = "no cell is feasible"};
}

std::vector<CellId> nearTiesOf(const SweepResult& result)
{
    const CellId winner = winnerOf(result);
    std::vector<CellId> ties;
    for (const CellId id : result.cells.ids()) {
        const std::optional<Cell>& cell = result.cells[id];
        if (cell && winner.valid() && id != winner
            && keepsUpWith(cell->score, result.cells[winner]->score, result.goal))
            ties.push_back(id);
    }
    return ties;
}

std::optional<Advice> adviceAmong(const Standing& winner, const Standing& stock, const Standing& baseline)
{
    // On a custom grid the stock cell may beat every cell.
    if (!winner.keepsUpWith(baseline) && !stock.keepsUpWith(baseline))
        return baseline.shortcoming == Standing::infeasible ? std::nullopt : std::optional(Advice::Baseline);
    return stock.keepsUpWith(winner) ? Advice::Stock : Advice::Winner;
}

std::optional<Advice> adviceOf(const SweepResult& result)
{
    if (!result.isFinished())
        return std::nullopt;
    // The stock cell is another problem, and so no rival.
    if (result.grid.isScenario())
        return winnerOf(result).valid() ? std::optional(Advice::Winner) : std::nullopt;
    const auto of = [&](Advice advice) { return standingOf(scoreFor(advice, result), result.goal); };
    return adviceAmong(of(Advice::Winner), of(Advice::Stock), of(Advice::Baseline));
}

Advice appliedOf(const SweepResult& result)
{
    const Advice advice = adviceOf(result).value_or(Advice::Winner);
    return keepsUpWith(winningScoreOf(result), scoreFor(advice, result), result.goal) ? Advice::Winner : advice;
}

Splitting splittingFor(Advice advice, const SweepResult& result)
{
    if (advice == Advice::Baseline)
        return Baseline();
    return splittingOf((advice == Advice::Stock ? result.stock : result.cells[winnerOf(result)])->knobs);
}

Point pointFor(Advice advice, const SweepResult& result)
{
    return advice == Advice::Winner ? result.grid.pointOf(winnerOf(result)) : Point();
}

Score scoreFor(Advice advice, const SweepResult& result)
{
    if (advice == Advice::Winner)
        return winningScoreOf(result);
    return advice == Advice::Stock ? result.stock->score : *result.baseline;
}

std::vector<CellId> paretoFrontOf(const SweepResult& result)
{
    std::vector<CellId> feasible;
    for (const CellId cell : result.grid.cells()) {
        if (result.cells[cell] && result.cells[cell]->score.feasible())
            feasible.push_back(cell);
    }
    const TradeOff figures(result.grid);
    const auto placeOf = [&](CellId cell) {
        const Score& score = result.cells[cell]->score;
        return std::pair(figures.timeOf(score), -figures.gainOf(score));
    };
    std::ranges::stable_sort(feasible, {}, placeOf);
    std::vector<CellId> front;
    for (const CellId cell : feasible) {
        if (front.empty() || placeOf(cell) == placeOf(front.back())
            || placeOf(cell).second < placeOf(front.back()).second)
            front.push_back(cell);
    }
    return front;
}

} // namespace pga
