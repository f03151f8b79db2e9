#pragma once

#include "core/lower/emit/emitter.h"
#include "core/lower/nest/layer.h"

namespace pga::lowering {

/// A tensor that DMAs read or write, addressed by a layer's loops.
struct Place {
    TensorId tensor{};
    Storage storage{};
    Affine address{};
    std::span<const Pair> choices{}; ///< See Term::indexed.
    std::vector<Operand> indices{}; ///< One for each choice: a value for each partition, or one for all.
};

enum class Direction : std::uint8_t { ToChip, FromChip };

/// The side of a DMA that lies in `place`. It has a pair for each of accessOf's.
Access accessOf(const Place& place, const LoopBox& box, const LoopList& loops);

/// Whether the rows of `box` are consecutive rows of its buffer.
bool followsRows(const Place& place, const LoopBox& box);
/// Whether each step of the rows' loop has such rows, though the steps together do not.
bool followsRowsByStep(const Place& place, const LoopBox& box);
/// Avoidable if a split would leave the data in the very partitions that `box` has it in.
Transfer transferOf(const Place& place, const LoopBox& box, Direction direction, const Target& target);
/// The copies that a split would cut a transfer into, since it walks the rows of its buffer in several ways.
std::int64_t copiesOf(const Place& place, const LoopBox& box);

/// For a place whose layout is open, the layout that suits `box` best.
Place suitedTo(Place place, const LoopBox& box);

/// What one partition loads to get its part of a box: every element once, in long runs. Steps that overlap or run
/// backwards, and small gaps, are left to the patterns that read the tile.
struct Cover {
    std::vector<Pair> runs; ///< Outermost first.
    std::int64_t start = 0; ///< From the box's first element.
    std::int64_t width = 1;
    Affine column{}; ///< Of the box's elements in the loaded row.
};

Cover coverOf(const Place& place, const LoopBox& box, const Target& target);

} // namespace pga::lowering
