#pragma once

#include "core/base/ir/operation.h"
#include "core/base/support/enum_names.h"

#include <cstdint>

namespace pga {

/// What can be busy. A transfer is first triggered, and then takes the DMA engines that serve its partitions. The Sync
/// engine does little but trigger, so DmaTrigger is its own. A timeline shows there the triggers of all engines.
enum class Lane : std::uint8_t { Tensor, Scalar, Vector, GpSimd, DmaTrigger, Dma };
constexpr std::size_t laneCount = 6;
/// The lanes before Dma. Each has its own stream of instructions.
constexpr std::size_t engineCount = 5;

constexpr std::size_t indexOf(Lane lane)
{
    return static_cast<std::size_t>(lane);
}

/// For an engine from Tensor to Sync.
constexpr Lane laneOf(Engine engine)
{
    return static_cast<Lane>(static_cast<int>(engine) - static_cast<int>(Engine::Tensor));
}

constexpr Engine engineOf(Lane lane)
{
    return static_cast<Engine>(static_cast<int>(lane) + static_cast<int>(Engine::Tensor));
}

constexpr std::string_view nameOf(Lane lane)
{
    return enumNames<Lane>("Tensor", "Scalar", "Vector", "GpSimd", "DMA trigger", "DMA")[lane];
}

} // namespace pga
