#include "core/graph/ir/graph.h"

#include "core/base/ir/module.h"
#include "core/base/support/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace pga {
namespace {

/// The pairs of a position and a tap that fall on an element or on padding, and not into a hole of the dilation.
std::int64_t tapsTakenAlong(const WindowDim& window, std::int64_t positions)
{
    // Which taps a position takes repeats, and so do the taps that it takes.
    const std::int64_t holes = window.inputDilation;
    const std::int64_t positionPeriod = holes / std::gcd(holes, window.stride);
    const std::int64_t tapPeriod = holes / std::gcd(holes, window.windowDilation);
    constexpr std::int64_t longestPeriod = 4096;
    if (holes > longestPeriod)
        return saturatingProduct(positions, ceilDiv(window.size, tapPeriod));
    std::int64_t pairs = 0;
    for (std::int64_t position = 0; position < std::min(positions, positionPeriod); ++position) {
        if (const std::optional<std::int64_t> tap = firstTapOf(window, position)) {
            pairs = saturatingSum(pairs,
                                  saturatingProduct(ceilDiv(positions - position, positionPeriod),
                                                    ceilDiv(window.size - *tap, tapPeriod)));
        }
    }
    return pairs;
}

} // namespace

std::vector<SliceDim> rangesAlong(const Dims& dims, std::size_t axis, SliceDim range)
{
    std::vector<SliceDim> ranges;
    for (const std::int64_t size : dims)
        ranges.push_back(ranges.size() == axis ? range : SliceDim{0, size, 1});
    return ranges;
}

double identityOf(Function combiner, DType dtype)
{
    switch (combiner) {
    case Function::Multiply:
        return 1;
    case Function::And:
        return dtype == DType::Bool ? 1 : -1;
    case Function::Maximum:
        return -std::numeric_limits<double>::infinity();
    case Function::Minimum:
        return std::numeric_limits<double>::infinity();
    default:
        return 0;
    }
}

bool isPointwise(const Node& node)
{
    return node.is<op::Elementwise>() || node.is<op::Convert>();
}

bool isView(const Node& node)
{
    return node.is<op::Reshape>() || node.is<op::Broadcast>() || node.is<op::Transpose>() || node.is<op::Slice>()
        || node.is<op::Reverse>() || node.is<op::Strided>();
}

IdVector<NodeId, bool> findLive(const Graph& graph)
{
    IdVector<NodeId, bool> live(graph.nodes.size());
    for (const GraphOutput& output : graph.outputs)
        live[output.node] = true;
    for (std::size_t index = graph.nodes.size(); index-- > 0;) {
        for (const NodeId operand : graph[NodeId(index)].operands)
            live[operand] = live[operand] || live[NodeId(index)];
    }
    return live;
}

IdVector<NodeId, std::int64_t> countUses(const Graph& graph)
{
    const IdVector<NodeId, bool> live = findLive(graph);
    IdVector<NodeId, std::int64_t> uses(graph.nodes.size());
    for (const NodeId id : graph.nodes.ids()) {
        for (const NodeId operand : graph[id].operands)
            uses[operand] += live[id] ? 1 : 0;
    }
    for (const GraphOutput& output : graph.outputs)
        ++uses[output.node];
    return uses;
}

std::optional<std::int64_t> firstTapOf(const WindowDim& window, std::int64_t position)
{
    for (std::int64_t tap = 0; tap < std::min(window.size, window.inputDilation); ++tap) {
        if ((position * window.stride + tap * window.windowDilation - window.padLow) % window.inputDilation == 0)
            return tap;
    }
    return std::nullopt;
}

bool isMostlyWindow(const Node& convolution)
{
    const auto& own = std::get<op::Convolution>(convolution.primitive);
    std::int64_t taps = 1;
    std::int64_t positions = 1;
    for (std::size_t axis = 0; axis < own.window.size(); ++axis) {
        taps = saturatingProduct(taps, own.window[axis].size);
        positions *= convolution.shape.dims[own.outputAxes[axis + 2]];
    }
    return taps / 4 >= positions;
}

std::int64_t macsOf(const Graph& graph, const Node& node)
{
    if (const auto* dot = node.as<op::Dot>()) {
        const Dims contracted = pick(graph.operandShape(node, 0).dims, dot->lhsContracting);
        return saturatingProduct(node.shape.elements(), productOf(contracted));
    }
    if (const auto* convolution = node.as<op::Convolution>()) {
        Dims factors = pick(node.shape.dims, convolution->outputAxes);
        for (std::size_t axis = 0; axis < convolution->window.size(); ++axis)
            factors[axis + 2] = tapsTakenAlong(convolution->window[axis], factors[axis + 2]);
        factors.push_back(graph.operandShape(node, 1).dims[convolution->kernelAxes[1]]);
        return productOf(factors);
    }
    return 0;
}

std::int64_t macsOf(const Graph& graph)
{
    std::int64_t total = 0;
    for (const Node& node : graph.nodes)
        total = saturatingSum(total, saturatingProduct(macsOf(graph, node), graph.sources[node.source].repeats));
    return total;
}

bool isFolded(const Graph& graph)
{
    return std::ranges::any_of(graph.sources, [](const SourceOperator& source) { return source.repeats > 1; });
}

void requireTensorWithinLimit(const Graph& graph, const Node& node)
{
    if (const std::int64_t bytes = bytesOf(node.shape).value; bytes > maxTensorBytes) {
        throw Error(
            ErrorKind::TooLarge, "operator " + graph.sources[node.source].name,
            fmt::format("its value has {} bytes, and the limit for a tensor is {} TiB", bytes, maxTensorBytes >> 40));
    }
}

std::int64_t windowPositions(std::int64_t size, const WindowDim& window)
{
    const std::int64_t dilated = size == 0 ? 0 : (size - 1) * window.inputDilation + 1;
    const std::int64_t slack = dilated + window.padLow + window.padHigh - (window.size - 1) * window.windowDilation - 1;
    return slack < 0 ? 0 : slack / window.stride + 1;
}

} // namespace pga
