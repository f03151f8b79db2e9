#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"

namespace pga {

// What the hardware could do at best. Rooflines and bounds are made of these.

/// Bytes per cycle, which is GB/s, with all DMA engines at work.
inline double hbmRateOf(const Target& target)
{
    return ratio(target.dmaEngineRate * target.dmaEngines, Bytes(1000));
}

inline Cycles timeToMove(Bytes bytes, const Target& target)
{
    return Cycles(scaled(bytes.value, 1000, target.dmaEngineRate.value * target.dmaEngines));
}

/// The rows of a contraction that each partition of a matmul's operands can hold.
inline std::int64_t rowsPerPartitionOf(DType operands, const Target& target)
{
    if (operands == microscaledType)
        return target.matmulMxRows;
    return isPackable(operands) ? target.matmulFloat8Rows : 1;
}

/// The weight of a multiply-accumulate in bfloat16. Any number of rows in a partition divides it.
constexpr std::int64_t plainMacWeight = 12;

/// What one multiply-accumulate takes of the Tensor engine.
inline std::int64_t macWeightOf(DType operands, const Target& target)
{
    return plainMacWeight * (operands == DType::Float32 ? target.matmulFloat32Factor : 1)
        / rowsPerPartitionOf(operands, target);
}

/// Of multiply-accumulates that are each counted by their macWeightOf.
inline Cycles timeToMultiply(std::int64_t weightedMacs, const Target& target)
{
    return Cycles(
        scaled(weightedMacs, 1000, plainMacWeight * partitionCount * partitionCount * target.tensorClock.megahertz));
}

/// A multiply-accumulate counts as two operations.
inline double peakTeraflopsOf(DType operands, const Target& target)
{
    return 2e-6 * static_cast<double>(plainMacWeight * partitionCount * partitionCount * target.tensorClock.megahertz)
        / static_cast<double>(std::max<std::int64_t>(macWeightOf(operands, target), 1));
}

} // namespace pga
