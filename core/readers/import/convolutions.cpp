#include "core/readers/import/convolutions.h"

#include "core/base/support/units.h"
#include "core/readers/import/layers.h"

namespace pga::convolutions {
namespace {

NodeId withBias(Composer& graph, NodeId result, NodeId bias)
{
    return bias.valid() ? layers::perFeature(graph, Function::Add, result, bias, 1) : result;
}

} // namespace

op::Convolution channelsFirst(std::vector<WindowDim> window, std::int64_t groups)
{
    const Axes inOrder = axesBetween(0, window.size() + 2);
    return {inOrder, inOrder, inOrder, std::move(window), groups};
}

std::int64_t extentOf(const WindowDim& window)
{
    return (window.size - 1) * window.windowDilation + 1;
}

void sharePadding(WindowDim& window, std::int64_t total, bool prefersHigh)
{
    window.padLow = prefersHigh ? total / 2 : total - total / 2;
    window.padHigh = total - window.padLow;
}

std::int64_t samePadding(const WindowDim& window, std::int64_t size)
{
    const std::int64_t lastStart = (ceilDiv(size, window.stride) - 1) * window.stride;
    return std::max<std::int64_t>(lastStart + extentOf(window) - size, 0);
}

NodeId plain(Composer& graph, NodeId input, NodeId kernel, NodeId bias, const op::Convolution& geometry)
{
    return withBias(graph, graph.convolution(input, kernel, geometry, graph.typeOf(input)), bias);
}

NodeId transposed(Composer& graph, NodeId input, NodeId kernel, NodeId bias, const op::Convolution& forward,
                  const Dims& sizes)
{
    const NodeId regrouped = layers::regrouped(graph, kernel, forward.featureGroups);
    return withBias(graph, layers::transposedConvolution(graph, input, regrouped, forward, sizes), bias);
}

} // namespace pga::convolutions
