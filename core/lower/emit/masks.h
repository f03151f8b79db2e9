#pragma once

#include "core/lower/emit/emitter.h"

#include <map>

namespace pga::lowering {

/// Matrices of zeros and ones, each made on chip when it is first wanted. They are 128 columns wide.
class Masks {
public:
    explicit Masks(Emitter& emitter)
        : m_emitter(emitter)
    {
    }

    /// Column c has ones in the partitions of block c, where a block has `blockRows` of them. With 1 it is the
    /// identity.
    TensorId blocks(DType dtype, std::int64_t blockRows);
    /// One partition of ones.
    TensorId ones(DType dtype);
    /// Those that are wanted from now on are made anew.
    void forget();

private:
    TensorId makeBlocks(DType dtype, std::int64_t blockRows);

    Emitter& m_emitter;
    std::map<std::pair<DType, std::int64_t>, TensorId> m_blocks;
    std::map<DType, TensorId> m_ones;
};

} // namespace pga::lowering
