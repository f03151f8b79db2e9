#include "core/graph/simplify/match.h"
#include "core/graph/simplify/rules.h"

#include <algorithm>
#include <cmath>

namespace pga::rules {
namespace {

bool coversAxis(const WindowDim& window, std::int64_t size, std::int64_t positions)
{
    const std::int64_t lastStart = (positions - 1) * window.stride - window.padLow;
    return size > 1 && window.inputDilation == 1 && window.windowDilation == 1 && lastStart <= 0
        && window.size - window.padLow >= size;
}

} // namespace

NodeId plainerReduction(Rewriter& graph, const Node& node)
{
    const auto* reduce = node.as<op::Reduce>();
    if (!reduce)
        return {};
    const Node operand = graph.nodeOf(node.operands[0]);
    const Axes kept = otherAxes(operand.shape.rank(), reduce->axes);
    if (const auto* inner = operand.as<op::Reduce>();
        inner && inner->combiner == reduce->combiner && graph.isUsedOnce(node.operands[0])) {
        const std::size_t rank = graph.dimsOf(operand.operands[0]).size();
        const Axes left = picked(otherAxes(rank, inner->axes), kept);
        return graph.reduce(operand.operands[0], reduce->combiner, otherAxes(rank, left));
    }
    // The operand's axis for each of those that it is made from.
    Axes places;
    if (const auto* transpose = operand.as<op::Transpose>())
        places = inverseOf(transpose->permutation);
    else if (const auto* spread = operand.as<op::Broadcast>())
        places = spread->axes;
    else
        return {};
    Axes axes;
    Axes results;
    for (std::size_t axis = 0; axis < places.size(); ++axis) {
        const auto found = std::ranges::find(kept, places[axis]);
        (found == kept.end() ? axes : results)
            .push_back(found == kept.end() ? axis : static_cast<std::size_t>(found - kept.begin()));
    }
    const std::int64_t repeats =
        productOf(pick(operand.shape.dims, reduce->axes)) / productOf(pick(graph.dimsOf(operand.operands[0]), axes));
    const bool counts = repeats > 1 && reduce->combiner == Function::Add;
    if (repeats > 1 && (reduce->combiner == Function::Multiply || reduce->combiner == Function::Xor))
        return {};
    NodeId total = graph.reduce(operand.operands[0], reduce->combiner, axes);
    total = counts ? graph.with(total, Function::Multiply, static_cast<double>(repeats)) : total;
    return graph.broadcast(total, node.shape.dims, results);
}

NodeId varianceAroundTheMean(Rewriter& graph, const Node& node)
{
    using namespace match;
    using enum Function;
    NodeId mean;
    NodeId x;
    NodeId squared;
    std::array<Axes, 2> axes;
    std::array<double, 2> shares{};
    const auto meanSquare = reshaped(of(Multiply, reductionOf(Add, axes[0], squareOf(squared)), number(shares[0])));
    if (!of(Subtract, meanSquare, reshaped(squareOf(mean)))(graph, node)
        || !reshaped(of(Multiply, reductionOf(Add, axes[1], any(x)), number(shares[1])))(graph, mean))
        return {};
    const Dims dims = graph.dimsOf(x);
    constexpr double roundingOfFloat32 = 1e-7;
    const bool areMeans = shares[0] == shares[1]
        && std::abs(shares[0] * static_cast<double>(productOf(pick(dims, axes[1]))) - 1) < roundingOfFloat32;
    if (x != squared || axes[0] != axes[1] || !areMeans || !isFloat(node.shape.dtype))
        return {};
    const Axes kept = otherAxes(dims.size(), axes[0]);
    const NodeId centre = graph.broadcast(graph.reshape(mean, pick(dims, kept)), dims, kept);
    const NodeId deviation = graph.elementwise(Subtract, {x, centre});
    const NodeId sum = graph.reduce(graph.elementwise(Multiply, {deviation, deviation}), Add, axes[0]);
    return graph.reshape(graph.with(sum, Multiply, shares[0]), node.shape.dims);
}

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

NodeId windowInTwoSteps(Rewriter& graph, const Node& node)
{
    const auto* reduce = node.as<op::ReduceWindow>();
    const auto hasTaps = [](const WindowDim& window) { return window.size > 1; };
    if (!reduce || std::ranges::count_if(reduce->window, hasTaps) < 2)
        return {};
    std::vector<WindowDim> first(reduce->window.size());
    std::vector<WindowDim> others = reduce->window;
    const auto axis = static_cast<std::size_t>(std::ranges::find_if(others, hasTaps) - others.begin());
    std::swap(first[axis], others[axis]);
    const NodeId halfway = graph.reduceWindow(node.operands[0], reduce->combiner, std::move(first));
    return graph.reduceWindow(halfway, reduce->combiner, std::move(others));
}

} // namespace pga::rules
