#pragma once

#include "core/base/ir/module.h"

namespace pga {

/// The rows that a long run of elements is cut into: whole bands, and no wider than a DMA needs. All layers that meet
/// the run have to agree on this, or it cannot stay on chip between them.
constexpr std::int64_t rowsForRunOf(std::int64_t elements)
{
    constexpr std::int64_t widestRow = 2048;
    return partitionCount * std::max<std::int64_t>(ceilDiv(elements / partitionCount, widestRow), 1);
}

/// Whether so many runs leave enough partitions idle, for long enough, to be worth cutting into rows.
constexpr bool areFewAndLong(std::int64_t runs, std::int64_t length)
{
    constexpr std::int64_t longRun = 4096;
    return runs < partitionCount && length > (runs < partitionCount / 2 ? longRun : 4 * longRun);
}

} // namespace pga
