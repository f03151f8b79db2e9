#pragma once

#include "core/frontend/lower/layer_plan.h"

namespace pga::lowering {

// Widths are in elements a partition.

/// The widest moving operand of a matmul, whose float32 results fill one PSUM bank.
constexpr std::int64_t movingLimit = 512;
/// The width of a tile that is read from or written to a tensor between layers.
constexpr std::int64_t narrowTile = 512;
/// A piece of a split tensor holds whole writes, so rows longer than this are written in parts.
constexpr std::int64_t widestSave = 2 * narrowTile;
/// The width at which a DMA reaches the full bandwidth in any type.
constexpr std::int64_t wideTile = 2048;
/// The width that no operand's tile goes past.
constexpr std::int64_t widestTile = 4608;

/// How a layer's loop nest is cut into tiles.
struct Tiling {
    PerLoop extent{1};
    /// The loop that lies across the partitions in the operands of a contraction, or of a reduction whose result does
    /// not lie across them.
    Loop summedPartition = Loop::None;

    // Only for a contraction.
    LoopSet stationary{}; ///< The result loops that only the stationary operand has.
    LoopSet moving{};
    /// A tap loop whose steps lie above one another on the partitions, where few features would leave most idle.
    Loop stackedTap = Loop::None;
    std::int64_t groupExtent = 1; ///< The steps of the partition loop that accumulate in PSUM at the same time.
};

Tiling chooseTiling(const LayerPlan& plan, const Layer& layer);

/// The width of a tile over `loops`, in which a window's outputs and taps together count as the input they cover.
std::int64_t widthOf(const Layer& layer, const PerLoop& extent, LoopSet loops, Loop partition);

} // namespace pga::lowering
