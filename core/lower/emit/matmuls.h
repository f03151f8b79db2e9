#pragma once

#include "core/lower/emit/evaluator.h"
#include "core/lower/nest/microscaling.h"

namespace pga::lowering {

/// One chunk of a contraction's operand, ready for the Tensor engine.
struct Factor {
    Tile tile;
    Tile diagonal{}; ///< Of the stationary operand in a diagonal tiling: the same, with zeros between its blocks.
    Tile scales{}; ///< If the engine applies them: one block in each partition.
};

/// The layer's microscaling, if the Tensor engine applies it under this tiling.
std::optional<Microscaling> appliedScalingOf(const Layer& layer, const Tiling& tiling, const Target& target);

/// Emits the matmuls of a contraction, one tile and one chunk at a time.
class Matmuls {
public:
    Matmuls(const EmitContext& context, const Layer& layer, const Tiling& tiling);

    const std::optional<Microscaling>& scaling() const { return m_scaling; }
    /// Where the scales of a box lie. It is across the summed rows, here and below.
    LoopBox scalesOf(const LoopBox& box) const;
    Factor stationaryFactor(const Tile& tile, const LoopBox& whole);
    /// Adds the products over `box` to `sum`. If it `starts`, they replace what the bank held.
    void multiply(const Factor& stationary, const Factor& moving, const Tile& sum, const LoopBox& box, bool starts,
                  bool stops);

private:
    /// The parts of `box` that each have a stationary matrix of their own, and the steps of each part's sum.
    TileGrid partsOf(const LoopBox& box) const;
    TileGrid stepsOf(const LoopBox& part) const;
    Operand diagonalOf(const Tile& diagonal, const LoopBox& step);
    void spreadAlongDiagonal(const Tile& tile, const Tile& diagonal, const LoopBox& step);
    void multiplyOnVector(const Tile& weights, const Tile& moving, const Tile& sum, const LoopBox& step, bool starts);
    OperationId matmulThat(bool starts, bool stops, bool isDoubled);

    Emitter& m_emitter;
    Masks& m_masks;
    const Layer& m_layer;
    const Tiling& m_tiling;
    std::optional<Microscaling> m_scaling;
    LoopSet m_summed;
    LoopSet m_stationary; // The loops that only one operand has, other than those of the summed rows.
    LoopSet m_moving;
    std::int64_t m_bandsAtOnce = 1;
    std::array<OperationId, 8> m_matmuls{}; // Made once, since looking an operation up hashes its text.
};

} // namespace pga::lowering
