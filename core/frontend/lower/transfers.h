#pragma once

#include "core/frontend/lower/emitter.h"

#include <map>

namespace pga::lowering {

/// A tensor in HBM, addressed by a layer's loops.
struct Place {
    TensorId tensor{};
    DType dtype = DType::Float32;
    std::int64_t pitch = 0; ///< See Buffer::pitch.
    Affine address{};
};

/// Run-time indices into a Place.
struct Indirection {
    std::span<const Pair> choices; ///< See Term::indexed.
    std::vector<Operand> indices;
};

/// Moves tiles between HBM and SBUF. Where HBM has another loop along its rows than the tile has across its
/// partitions, the DMA follows HBM and the Tensor engine transposes.
class Transfers {
public:
    explicit Transfers(Emitter& emitter);

    Tile load(const Place& place, const LoopBox& box);
    void loadInto(const Tile& target, const Place& place, const LoopBox& box);
    void save(const Tile& tile, const Place& place, const LoopBox& box);
    void fill(const Place& place, const LoopBox& box, double value);

    /// `box` has one band, and one index for each partition or one for all.
    void gatherInto(const Tile& target, const Place& place, const LoopBox& box, const Indirection& indirection);
    void scatter(OperationId operation, const Tile& tile, const Place& place, const LoopBox& box,
                 const Indirection& indirection);

private:
    /// Copies the first partition of `row` to all partitions of `target`.
    void replicate(const Tile& row, const Tile& target, const LoopBox& box);
    /// `box` is as `to` lays it out, and `from` has `fromRows` across its partitions.
    void transpose(const Tile& from, Loop fromRows, const Tile& to, const LoopBox& box);
    TensorId identity(DType dtype);
    void moveIndirectly(OperationId operation, const Access& from, const Access& to, const Indirection& indirection);

    Emitter& m_emitter;
    OperationId m_load;
    OperationId m_save;
    OperationId m_transpose;
    std::map<DType, TensorId> m_identities;
};

/// The name of the constant that transposes go through. No other tensor may start with it.
constexpr std::string_view identityPrefix = "transpose_identity_";

} // namespace pga::lowering
