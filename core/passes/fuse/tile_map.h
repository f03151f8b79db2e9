#pragma once

#include "core/passes/split/piece.h"

namespace pga {

/// A copy between a tile and a piece, seen as a map from the tile's elements to the piece's.
class TileMap {
public:
    /// Nothing unless the copy keeps to its partitions and touches no element of the tile twice.
    static std::optional<TileMap> of(const Module& module, const Operand& inTile, const Operand& inPiece);

    /// Whether different elements of the tile are different elements of the piece.
    bool isOneToOne() const;

    /// The same elements in the piece, in the same order; nothing if the copy lacks some or no pattern reaches them.
    /// With `mayAddPairs`, a pair that runs over the end of one of the piece's rows is cut in two.
    std::optional<Address> map(const Address& inTile, bool mayAddPairs) const;

private:
    TileMap() = default;

    std::optional<Address> mapPairs(const Address& inTile) const;
    Address cutAtRowEnds(const Address& inTile) const;

    // The copy's free dimensions, by descending step in the tile. Both have the same counts.
    Pattern m_tile;
    Pattern m_piece;
    Interval m_partitions;
    std::int64_t m_tilePitch = 1;
    std::int64_t m_piecePitch = 1;
    std::int64_t m_tileColumn = 0;
    std::int64_t m_pieceColumn = 0;
};

} // namespace pga
