#pragma once

#include "core/explore/evaluate/cell.h"
#include "core/explore/evaluate/overview.h"

#include <limits>
#include <optional>

namespace pga {

/// A map of scenarios has none, unless a goal is stated.
inline bool canHaveWinner(const Grid& grid, Goal goal)
{
    return !grid.isScenario() || goal.isStated();
}

/// A sweep as far as it has come. What is absent has not been scored.
struct SweepResult {
    explicit SweepResult(Grid sweptGrid = Grid::standard(), Goal chosenGoal = {})
        : grid(std::move(sweptGrid))
        , goal(chosenGoal)
        , cells(grid.size())
        , stockId(grid.cellWith(pointOf(stockKnobs)))
    {
    }

    Grid grid;
    Goal goal;
    IdVector<CellId, std::optional<Cell>> cells;
    // These two have the settings as they were given, and none of the axes' values.
    std::optional<Score> baseline; ///< The module as it is.
    std::optional<Cell> stock; ///< Scored even if the grid does not hold it.
    CellId stockId; ///< Its place, if the grid does.

    /// Whether every cell, the stock cell and the baseline have been scored.
    bool isFinished() const;
    bool hasAllCells() const;
    bool canHaveWinner() const { return pga::canHaveWinner(grid, goal); }
    /// "(2560, 1.3)" or "(batch=8, target=trn2)", after a word if wanted.
    std::string labelOf(CellId cell, std::string_view word = {}) const;
    bool operator==(const SweepResult&) const = default;
};

/// Those of the overview, for a sweep whose grid or goal was chosen later.
Premises premisesOf(const Overview& overview, const SweepResult& result);

/// Whether `a` ranks before `b`. Both must be feasible.
bool isBetter(const Cell& a, const Cell& b, Goal goal);

/// Whether `a` is strictly better on the objective alone. What fits HBM beats what does not, and anything
/// feasible beats what is not.
bool beats(const Score& a, const Score& b, Goal goal);

/// How far a score's cycles lie above a lower bound: 0.25 is a quarter more. Nothing if it is infeasible or the bound
/// 0.
std::optional<double> distanceFromBound(const Score& score, Cycles bound);

/// The best cell so far that the goal admits; no valid id if there is none.
CellId winnerOf(const SweepResult& result);
/// The cell that a map of scenarios is read from: the stock cell, or the nearest to it.
CellId referenceCellOf(const Grid& grid, CellId stockId);
/// The winner. Where there can be none, that cell, once it is scored.
CellId leadingCellOf(const SweepResult& result);
/// Whether there is a winner, or where there can be none, a feasible cell.
bool hasAnswer(const SweepResult& result);

/// That of the leading cell; an infeasible one if there is none.
Score winningScoreOf(const SweepResult& result);

/// How far chance alone can move a score: see the stability figures in docs/validation.md. This one margin decides
/// every near-tie, of cells, suites, tuning and remedies.
constexpr int noisePercent = 4;
/// It takes the place of that for a kernel, whose times on the chip are known: see docs/kernels.md.
constexpr int kernelNoisePercent = 8;

inline int noisePercentOf(const Score& score)
{
    return score.isOfKernel ? kernelNoisePercent : noisePercent;
}

/// Whether a cost is less than another, or more by no more than the noise.
inline bool isNearOrBelow(double cost, double other, int noise = noisePercent)
{
    return cost * 100 <= other * (100 + noise);
}

/// Where a result stands. Less is better, and the cost counts only among equal shortcomings.
struct Standing {
    static constexpr std::size_t infeasible = std::numeric_limits<std::size_t>::max();
    std::size_t shortcoming = 0; ///< How many modules do not fit HBM; or `infeasible`, as one over the latency is too.
    double cost = 0;
    int noise = noisePercent;

    /// Whether it is better than `other`, or a near-tie. What is infeasible never is.
    bool keepsUpWith(const Standing& other) const;
};

Standing standingOf(const Score& score, Goal goal);

/// The other cells that are within the noise of the winner on the objective.
std::vector<CellId> nearTiesOf(const SweepResult& result);

/// What a sweep or a suite says to do. A difference within the noise is too small to act on.
enum class Advice : std::uint8_t { Winner, Stock, Baseline };
constexpr auto adviceNames = enumNames<Advice>("winner", "stock", "baseline");

/// Nothing if none of them is feasible.
std::optional<Advice> adviceAmong(const Standing& winner, const Standing& stock, const Standing& baseline);

/// Nothing while a score is missing, or if nothing at all is feasible.
std::optional<Advice> adviceOf(const SweepResult& result);

/// What `apply` writes unasked: the winner, unless the advice is for something clearly better. There must be a winner.
Advice appliedOf(const SweepResult& result);

/// That of the winner, the stock cell or the baseline.
Splitting splittingFor(Advice advice, const SweepResult& result);
/// What sets its settings apart. Only the winner has any.
Point pointFor(Advice advice, const SweepResult& result);
Score scoreFor(Advice advice, const SweepResult& result);

/// The two figures that a map's cells trade against each other. Less time and more gain are better.
struct TradeOff {
    bool isOfThroughput = false; ///< Throughput against latency, and otherwise memeff against cycles.

    explicit TradeOff(const Grid& grid)
        : isOfThroughput(grid.isScenario())
    {
    }
    Cycles timeOf(const Score& score) const { return isOfThroughput ? score.latency() : score.cycles; }
    double gainOf(const Score& score) const { return isOfThroughput ? score.itemsPerSecond() : score.memeff(); }
};

/// The feasible cells that no other beats on one figure of the trade-off without losing on the other; fastest first.
std::vector<CellId> paretoFrontOf(const SweepResult& result);

} // namespace pga
