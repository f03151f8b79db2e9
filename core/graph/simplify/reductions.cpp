#include "core/base/ir/module.h"
#include "core/graph/simplify/rules.h"

namespace pga::rules {
namespace {

bool coversAxis(const WindowDim& window, std::int64_t size, std::int64_t positions)
{
    const std::int64_t lastStart = (positions - 1) * window.stride - window.padLow;
    return size > 1 && window.inputDilation == 1 && window.windowDilation == 1 && lastStart <= 0
        && window.size - window.padLow >= size;
}

} // namespace

NodeId windowAsReduction(Rewriter& graph, const Node& node)
{
    const auto* reduce = node.as<op::ReduceWindow>();
    if (!reduce)
        return {};
    const Dims dims = graph.dimsOf(node.operands[0]);
    Axes covered;
    std::vector<WindowDim> others;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (coversAxis(reduce->window[axis], dims[axis], node.shape.dims[axis]))
            covered.push_back(axis);
        else
            others.push_back(reduce->window[axis]);
    }
    if (covered.empty())
        return {};
    NodeId result = graph.reduce(node.operands[0], reduce->combiner, covered);
    if (std::ranges::count(others, WindowDim()) != std::ssize(others))
        result = graph.reduceWindow(result, reduce->combiner, std::move(others));
    return graph.broadcast(result, node.shape.dims, otherAxes(dims.size(), covered));
}

NodeId reductionInTwoParts(Rewriter& graph, const Node& node)
{
    constexpr std::int64_t fewResults = 16;
    constexpr std::int64_t longRun = 64 * partitionCount;
    const auto* reduce = node.as<op::Reduce>();
    if (!reduce || reduce->axes.empty())
        return {};
    const Dims dims = graph.dimsOf(node.operands[0]);
    const std::size_t axis = reduce->axes.back();
    const std::int64_t length = dims[axis];
    const std::int64_t body = length - length % partitionCount;
    if (productOf(dims) / length >= fewResults || length < longRun || body == length)
        return {};
    const auto part = [&](SliceDim range) {
        return graph.reduce(graph.sliceAlong(node.operands[0], axis, range), reduce->combiner, reduce->axes);
    };
    return graph.elementwise(reduce->combiner, {part({0, body}), part({body, length})});
}

} // namespace pga::rules
