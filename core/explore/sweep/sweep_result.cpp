#include "core/explore/sweep/sweep_result.h"

#include <algorithm>
#include <tuple>

namespace pga {
namespace {

/// The objective as a cost: less is better.
double costOf(const Score& score, Objective objective)
{
    if (objective == Objective::Memeff)
        return 1 / score.memeff();
    return static_cast<double>(objective == Objective::Spill ? score.spillBytes.value : score.cycles.value);
}

bool keepsUpWith(const Score& a, const Score& b, Objective objective)
{
    return standingOf(a, objective).keepsUpWith(standingOf(b, objective));
}

} // namespace

bool Standing::keepsUpWith(const Standing& other) const
{
    return shortcoming != infeasible
        && (shortcoming == other.shortcoming ? isNearOrBelow(cost, other.cost) : shortcoming < other.shortcoming);
}

Standing standingOf(const Score& score, Objective objective)
{
    return score.feasible() ? Standing{score.fitsHbm() ? 0U : 1U, costOf(score, objective)}
                            : Standing{Standing::infeasible};
}

bool SweepResult::isFinished() const
{
    return baseline && stock && std::ranges::all_of(cells, &std::optional<Cell>::has_value);
}

bool isBetter(const Cell& a, const Cell& b, Objective objective)
{
    const auto rank = [&](const Cell& cell) {
        return std::tuple(!cell.score.fitsHbm(), objective == Objective::Memeff ? -cell.score.memeff() : 0.0,
                          objective == Objective::Spill ? cell.score.spillBytes : Bytes(), cell.score.cycles,
                          -cell.score.memeff(), cell.knobs.threshold, cell.knobs.level);
    };
    return rank(a) < rank(b);
}

bool beats(const Score& a, const Score& b, Objective objective)
{
    const Standing first = standingOf(a, objective);
    const Standing second = standingOf(b, objective);
    return std::pair(first.shortcoming, first.cost) < std::pair(second.shortcoming, second.cost);
}

std::optional<double> distanceFromBound(const Score& score, Cycles bound)
{
    return score.feasible() && bound > Cycles(0) ? std::optional(ratio(score.cycles - bound, bound)) : std::nullopt;
}

CellId winnerOf(const SweepResult& result)
{
    CellId winner;
    for (const CellId id : result.cells.ids()) {
        const std::optional<Cell>& cell = result.cells[id];
        if (cell && cell->score.feasible()
            && (!winner.valid() || isBetter(*cell, *result.cells[winner], result.objective)))
            winner = id;
    }
    return winner;
}

Score winningScoreOf(const SweepResult& result)
{
    const CellId winner = winnerOf(result);
    return winner.valid() ? result.cells[winner]->score : Score{.reason = "no cell is feasible"};
}

std::vector<CellId> nearTiesOf(const SweepResult& result)
{
    const CellId winner = winnerOf(result);
    std::vector<CellId> ties;
    for (const CellId id : result.cells.ids()) {
        const std::optional<Cell>& cell = result.cells[id];
        if (cell && winner.valid() && id != winner
            && keepsUpWith(cell->score, result.cells[winner]->score, result.objective))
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
    const auto of = [&](Advice advice) { return standingOf(scoreFor(advice, result), result.objective); };
    return adviceAmong(of(Advice::Winner), of(Advice::Stock), of(Advice::Baseline));
}

Advice appliedOf(const SweepResult& result)
{
    const Advice advice = adviceOf(result).value_or(Advice::Winner);
    return keepsUpWith(winningScoreOf(result), scoreFor(advice, result), result.objective) ? Advice::Winner : advice;
}

std::optional<Knobs> knobsFor(Advice advice, const SweepResult& result)
{
    if (advice == Advice::Baseline)
        return std::nullopt;
    return advice == Advice::Stock ? stockKnobs : result.grid.knobsOf(winnerOf(result));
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
    const auto pointOf = [&](CellId cell) {
        return std::pair(result.cells[cell]->score.cycles, -result.cells[cell]->score.memeff());
    };
    std::ranges::stable_sort(feasible, {}, pointOf);
    std::vector<CellId> front;
    for (const CellId cell : feasible) {
        if (front.empty() || pointOf(cell) == pointOf(front.back())
            || pointOf(cell).second < pointOf(front.back()).second)
            front.push_back(cell);
    }
    return front;
}

} // namespace pga
