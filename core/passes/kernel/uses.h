#pragma once

#include "core/base/ir/module.h"

namespace pga {

/// Of one tensor. Most of a kernel's tiles are written once, so this says enough without the dataflow.
struct Use {
    InstructionId firstWrite{};
    InstructionId lastWrite{};
    InstructionId last{};
    std::size_t reads = 0;
};

using Uses = IdVector<TensorId, Use>;

Uses usesOf(const Module& module);

/// Drops what writes a tile that has lost its last reader since `before`, and then the tile.
void dropWhatLostItsReaders(Module& module, const Uses& before);

} // namespace pga
