#pragma once

#include "core/lower/nest/layer.h"
#include "core/machine/target/target.h"

namespace pga::lowering {

// Widths are in elements a partition.

/// The width of a tile that is read from or written to a tensor between layers.
constexpr std::int64_t narrowTile = 512;
/// A piece of a split tensor holds whole writes, so rows longer than this are written in parts.
constexpr std::int64_t widestSave = 2 * narrowTile;
/// The width at which a DMA reaches the full bandwidth in any type.
constexpr std::int64_t wideTile = 2048;
/// The width that no operand's tile goes past.
constexpr std::int64_t widestTile = 4608;

/// The widest moving operand of a matmul: the engine takes 512 columns, and their float32 results must fit a PSUM bank.
/// A transposed square cannot be cut, so it takes several banks that are smaller than it.
inline std::int64_t movingLimitOf(const Target& target)
{
    return std::clamp<std::int64_t>(target.psumBankBytes.value / sizeOf(DType::Float32), partitionCount, 512);
}

/// `sixteenths` of SBUF in each partition.
inline Bytes shareOfSbuf(const Target& target, std::int64_t sixteenths)
{
    return target.sbufBytes * sixteenths / 16;
}

/// Three of these, an instruction's operands, fit together.
inline Bytes largestTileOf(const Target& target)
{
    return shareOfSbuf(target, 5);
}

/// The order in which a contraction's strips meet, and which of them stay on chip meanwhile. See contraction.cpp.
struct Blocking {
    bool stationaryStays = true; ///< If not, the moving operand is the resident one.
    std::int64_t residentStrips = 1; ///< In one block.
    std::int64_t streamedStrips = 1;
    std::int64_t slabChunks = 1;
    bool keepsResident = false; ///< If not, even one strip is too large, and each chunk is loaded where it is used.
};

/// How a layer's loop nest is cut into tiles.
struct Tiling {
    Rows rows{}; ///< Of the result.
    /// Of the operands of a contraction, or of a reduction whose result does not lie across the partitions.
    Rows summedRows{};
    /// A window that moves along the partitions is loaded plainly, and then dealt out to them on chip.
    bool stacksOnChip = false;
    /// The Scalar engine sums what it activates as it goes. A tile then has one row in each partition.
    bool usesAccumulator = false;
    /// A copy goes from HBM to HBM in one DMA, and not through SBUF.
    bool staysInHbm = false;
    /// Of a depthwise convolution: how many taps the Vector engine adds to what the Tensor engine has summed.
    std::int64_t vectorTaps = 0;

    PerLoop extent{1};
    PerLoop group{1}; ///< Of a contraction: the tiles that add up in PSUM at the same time, and share their operands.
    Blocking blocking{};

    /// Whether several products lie along the diagonal of each matmul, one for each step of the rows.
    bool isDiagonal() const { return rows.loop != Loop::None && rows.loop == summedRows.loop; }
    /// Whether a contraction's left operand is the one that stays in the Tensor engine.
    bool leftStays(const Layer& layer) const
    {
        return layer.roleOf(isDiagonal() ? rows.nested : rows.loop) == LoopRole::Left;
    }
    /// The result loops that only a contraction's stationary operand has.
    LoopSet stationaryLoops(const Layer& layer) const
    {
        return layer.loopsOf(leftStays(layer) ? LoopRole::Left : LoopRole::Right);
    }
    LoopSet movingLoops(const Layer& layer) const
    {
        return layer.loopsOf(leftStays(layer) ? LoopRole::Right : LoopRole::Left);
    }
};

/// The distance between the elements that a window's tile holds along one axis: 1 unless it can skip some.
std::int64_t spacingOf(const Layer& layer, const Term& window, const WindowAxis& axis, const LoopBox& box);

/// From the first column of a buffer that `box` touches to the last, all of which a piece would hold.
Bytes spanOf(const Affine& address, const Storage& storage, const LoopBox& box);

/// Whether that is mostly columns that `box` does not touch, and enough of them to matter.
bool isScattered(const Affine& address, const Storage& storage, const LoopBox& box);

/// The width of a tile of `loops` in `box`, in which a window's positions and taps count as the input that they cover.
std::int64_t widthOf(const Layer& layer, const LoopBox& box, LoopSet loops);

} // namespace pga::lowering
