#pragma once

#include "core/base/support/enum_names.h"
#include "core/explore/sweep/grid.h"
#include "core/passes/profile/score.h"

#include <limits>
#include <optional>

namespace pga {

/// What the winner has least of, or for Memeff most of, before the usual order breaks ties.
enum class Objective : std::uint8_t { Time, Memeff, Spill };
constexpr auto objectiveNames = enumNames<Objective>("cycles", "memeff", "spill");

/// Equal for cells that made the same decisions about every tensor.
using PlanKey = std::uint64_t;

struct Cell {
    Knobs knobs{};
    Score score{};
    PlanKey plan = 0;
    std::size_t splitTensors = 0; ///< Tensors that left HBM or became several pieces.
    std::size_t pieces = 0; ///< Of those tensors.
    std::size_t refusedForDuplication = 0;

    bool operator==(const Cell&) const = default;
};

/// A sweep as far as it has come. What is absent has not been scored.
struct SweepResult {
    explicit SweepResult(Grid sweptGrid = Grid::standard(), Objective chosenObjective = Objective::Time)
        : grid(std::move(sweptGrid))
        , objective(chosenObjective)
        , cells(grid.size())
    {
    }

    Grid grid;
    Objective objective;
    IdVector<CellId, std::optional<Cell>> cells;
    std::optional<Score> baseline; ///< The module as it is.
    std::optional<Cell> stock; ///< Scored even if the grid does not hold it.

    /// Whether every cell, the stock cell and the baseline have been scored.
    bool isFinished() const;

    bool operator==(const SweepResult&) const = default;
};

/// Whether `a` ranks before `b`. Both must be feasible.
bool isBetter(const Cell& a, const Cell& b, Objective objective);

/// Whether `a` is strictly better on the objective alone. What fits HBM beats what does not, and anything
/// feasible beats what is not.
bool beats(const Score& a, const Score& b, Objective objective);

/// How far a score's cycles lie above a lower bound: 0.25 is a quarter more. Nothing if it is infeasible or the bound
/// 0.
std::optional<double> distanceFromBound(const Score& score, Cycles bound);

/// The best feasible cell so far; no valid id if there is none.
CellId winnerOf(const SweepResult& result);
/// Its score; an infeasible one if there is no winner.
Score winningScoreOf(const SweepResult& result);

/// How far chance alone can move a score: see the stability figures in docs/validation.md. This one margin decides
/// every near-tie, of cells, suites, tuning and remedies.
constexpr int noisePercent = 4;

/// Whether a cost is less than another, or more by no more than the noise.
inline bool isNearOrBelow(double cost, double other)
{
    return cost * 100 <= other * (100 + noisePercent);
}

/// Where a result stands. Less is better, and the cost counts only among equal shortcomings.
struct Standing {
    static constexpr std::size_t infeasible = std::numeric_limits<std::size_t>::max();
    std::size_t shortcoming = 0; ///< The modules that do not fit HBM, or `infeasible`.
    double cost = 0;

    /// Whether it is better than `other`, or a near-tie. What is infeasible never is.
    bool keepsUpWith(const Standing& other) const;
};

Standing standingOf(const Score& score, Objective objective);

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

/// That of the winner, the stock cell or the baseline. The baseline has no knobs.
std::optional<Knobs> knobsFor(Advice advice, const SweepResult& result);
Score scoreFor(Advice advice, const SweepResult& result);

/// The feasible cells that no other beats on one of memeff and cycles without losing on the other; fastest first.
std::vector<CellId> paretoFrontOf(const SweepResult& result);

} // namespace pga
