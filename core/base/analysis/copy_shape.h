#pragma once

#include "core/base/ir/module.h"

#include <optional>

namespace pga {

/// A copy's two patterns, cut into the same dimensions, so that any part of one side can be matched on the other.
struct CopyShape {
    Pattern from;
    Pattern to; ///< Has the same counts as `from`. Neither has a count of 1.
};

/// Nothing if the two cannot be cut alike, as with 2 x 3 against 3 x 2.
std::optional<CopyShape> copyShapeOf(const Pattern& from, const Pattern& to);

/// An access on chip, in elements.
struct PitchedAccess {
    std::int64_t offset = 0;
    const Pattern& pattern;
    std::int64_t pitch = 1;
};

/// Whether an on-chip copy leaves every element in its partition, so that an engine can do it rather than DMA.
bool staysInPartitions(const PitchedAccess& from, const PitchedAccess& to);
bool staysInPartitions(const Module& module, const Operand& from, const Operand& to);

/// The elements in a row of the tensor that an access is to.
inline std::int64_t pitchOf(const Module& module, const Operand& access)
{
    return module.tensors[access.tensor].rowBytes.value / sizeOf(access.dtype);
}

} // namespace pga
