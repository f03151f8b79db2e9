#pragma once

#include "core/lower/parts/piece.h"
#include "core/machine/target/target.h"

#include <stop_token>

namespace pga::parting {

/// What the lowering expects of some pieces. Times are in cycles, and only their ratios mean anything.
struct PiecePrice {
    double instructions = 0;
    double time = 0; ///< Of the operators, as they would run with no cut beside them.
    double baselineTime = 0; ///< The same if nothing is split.
    double overhead = 0; ///< What the cuts add: starting, ending, and the values that now pass through HBM.
    double crowding = 0; ///< So much of `time` moves what SBUF could not hold of the values between layers.

    void add(const PiecePrice& other, std::int64_t times);
    /// By what share the pieces miss `whole`, which they were cut from. Too fast is as wrong as too slow.
    double errorAgainst(const PiecePrice& whole) const;
    /// By what share they may miss it besides: a slice of a value can stay on chip where the value itself spills.
    double doubtAgainst(const PiecePrice& whole) const;
};

/// Prices pieces, and like ones once.
class Pricer {
public:
    Pricer(const Graph& model, const Target& target, std::stop_token stop);

    /// Of one run.
    const PiecePrice& of(const Piece& piece);
    /// Of all their runs.
    PiecePrice of(const std::vector<Piece>& pieces);
    /// Those that a sweep has to score: each kind of piece counts once.
    double distinctInstructionsOf(const std::vector<Piece>& pieces);

private:
    double overheadOf(const Piece& piece, Bytes largestTile) const;

    const Graph& m_model;
    const Target& m_target;
    std::stop_token m_stop;
    std::map<std::uint64_t, PiecePrice> m_prices; // By likeness.
};

} // namespace pga::parting
