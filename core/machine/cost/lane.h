#pragma once

#include "core/base/support/enum_names.h"

#include <cstdint>

namespace pga {

/// What can be busy. A transfer is first triggered, and then takes the DMA engines that serve its partitions. So
/// events on Dma overlap if their engines differ; on the other lanes they never do.
enum class Lane : std::uint8_t { Tensor, Scalar, Vector, GpSimd, DmaTrigger, Dma };
constexpr std::size_t laneCount = 6;

constexpr std::size_t indexOf(Lane lane)
{
    return static_cast<std::size_t>(lane);
}

constexpr std::string_view nameOf(Lane lane)
{
    return enumNames<Lane>("Tensor", "Scalar", "Vector", "GpSimd", "DMA trigger", "DMA")[lane];
}

} // namespace pga
