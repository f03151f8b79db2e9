#include "core/frontend/graph/graph.h"

namespace pga {

std::int64_t macsOf(const Graph& graph, const Node& node)
{
    if (const auto* dot = node.as<op::Dot>()) {
        const Dims contracted = pick(graph.operandShape(node, 0).dims, dot->lhsContracting);
        return saturatingProduct(node.shape.elements(), productOf(contracted));
    }
    if (const auto* convolution = node.as<op::Convolution>()) {
        Dims perOutput = pick(graph.operandShape(node, 1).dims, convolution->kernelAxes);
        perOutput.front() = 1;
        return saturatingProduct(node.shape.elements(), productOf(perOutput));
    }
    return 0;
}

std::int64_t macsOf(const Graph& graph)
{
    std::int64_t total = 0;
    for (const Node& node : graph.nodes)
        total = saturatingSum(total, macsOf(graph, node));
    return total;
}

std::int64_t windowPositions(std::int64_t size, const WindowDim& window)
{
    const std::int64_t dilated = size == 0 ? 0 : (size - 1) * window.inputDilation + 1;
    const std::int64_t slack = dilated + window.padLow + window.padHigh - (window.size - 1) * window.windowDilation - 1;
    return slack < 0 ? 0 : slack / window.stride + 1;
}

} // namespace pga
