#pragma once

#include "core/base/analysis/analysis.h"
#include "core/passes/split/decision.h"
#include "core/passes/split/piece.h"

#include <map>

namespace pga {

using PieceId = Id<struct PieceTag>;
using ClipId = Id<struct ClipTag>;
/// The place of an access in Accesses::of(tensor).
using AccessRank = Id<struct AccessRankTag>;

/// The pieces of one tensor at one level.
struct Grouping {
    struct Placement {
        PieceId piece;
        ClipId clip{}; ///< Only for a constant Memset.
    };

    IdVector<PieceId, Extent> pieces;
    /// A read has one placement. A write has one for each piece that holds it.
    Lists<AccessRank, Placement> placements;
    IdVector<ClipId, Box> clips; ///< The hull of a piece's reads that see a Memset.
    GroupingFigures figures;
    /// The tensor was in SBUF and is its own single piece, so only its name changes. Then there are no placements.
    bool onlyRenames = false;
    /// Every level in this range gives the same grouping.
    Interval levels{0, std::numeric_limits<std::int64_t>::max()};
    std::uint64_t fingerprint = 0;
};

/// Groups eligible tensors. It keeps buffers between calls, so each thread needs its own.
class Grouper {
public:
    Grouper(const Analysis& analysis, Bytes budget, std::stop_token stop);

    Grouping group(TensorId tensor, Bytes level);

private:
    struct Piece {
        Extent writes; ///< What grouping goes by: no Memsets.
        Extent all;
        std::vector<AccessRank> held; ///< Ascending.
        std::vector<std::pair<AccessRank, Box>> fills;
    };

    struct Access {
        Extent extent;
        bool isFill = false;
        std::vector<PieceId> pieces;
    };

    void measureAccesses();
    void collectNeeds(AccessRank read);
    PieceId pieceThatHoldsNeeds() const;
    PieceId pieceThatCanGrow();
    PieceId newestTouching() const;
    bool wouldOverwrite(const Piece& piece);
    void place(AccessRank read, PieceId id);
    void markColumns(PieceId id);
    Grouping finish();
    void countTransfers(Grouping& grouping) const;

    const Analysis& m_analysis;
    Bytes m_budget;
    std::stop_token m_stop;

    // Of the tensor being grouped.
    TensorId m_tensor;
    Bytes m_level;
    Interval m_levels;
    std::span<const OperandId> m_operands;
    bool m_hasOverwrites = false;
    IdVector<AccessRank, Access> m_accesses;
    IdVector<PieceId, Piece> m_pieces;
    /// For each set of rows, the newest piece from each column on.
    std::map<std::pair<Interval, std::int64_t>, PieceId> m_newest;

    // Of the read being placed.
    std::vector<AccessRank> m_neededWrites;
    std::vector<AccessRank> m_neededFills;
    Extent m_writesExtent;
    Extent m_wholeExtent;

    Footprint m_footprint;
    Footprint m_otherFootprint;
};

} // namespace pga
