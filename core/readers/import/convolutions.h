#pragma once

#include "core/readers/import/composer.h"

/// Convolutions of [batch, channels, ...] with kernels of [outputs, inputs, ...]. A bias may be invalid.
namespace pga::convolutions {

op::Convolution channelsFirst(std::vector<WindowDim> window, std::int64_t groups);

/// How many elements of the input a window spans.
std::int64_t extentOf(const WindowDim& window);
/// Shares `total` between both ends. An odd element goes to the high end, or else to the low one.
void sharePadding(WindowDim& window, std::int64_t total, bool prefersHigh);
/// The padding, in all, with which an axis of `size` has a window at every stride.
std::int64_t samePadding(const WindowDim& window, std::int64_t size);

NodeId plain(Composer& graph, NodeId input, NodeId kernel, NodeId bias, const op::Convolution& geometry);
/// The kernel is that of `forward`, whose input has the spatial `sizes` that the result gets.
NodeId transposed(Composer& graph, NodeId input, NodeId kernel, NodeId bias, const op::Convolution& forward,
                  const Dims& sizes);

} // namespace pga::convolutions
