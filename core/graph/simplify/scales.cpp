#include "core/graph/ir/roles.h"
#include "core/graph/simplify/match.h"
#include "core/graph/simplify/rules.h"

#include <algorithm>
#include <ranges>

// A factor that is the same along all that a product sums may stand before it or behind it.
namespace pga::rules {
namespace {

/// The result's axis for each of an operand's, where a scale along that axis can be applied afterwards.
std::vector<std::optional<std::size_t>> resultAxesOf(const Rewriter& graph, const Node& node, std::size_t side)
{
    std::vector<std::optional<std::size_t>> axes(graph.dimsOf(node.operands[side]).size());
    if (const auto* convolution = node.as<op::Convolution>()) {
        if (side == 1)
            axes[convolution->kernelAxes[0]] = convolution->outputAxes[1];
        return axes;
    }
    const auto& dot = std::get<op::Dot>(node.primitive);
    const Axes& batch = side == 0 ? dot.lhsBatch : dot.rhsBatch;
    const Axes free = otherAxes(axes.size(), batch, side == 0 ? dot.lhsContracting : dot.rhsContracting);
    for (std::size_t index = 0; index < batch.size(); ++index)
        axes[batch[index]] = index;
    for (std::size_t index = 0; index < free.size(); ++index)
        axes[free[index]] = index + (side == 0 ? batch.size() : node.shape.rank() - free.size());
    return axes;
}

/// A cast to 8 bits needs its values in range, so no scale may pass it.
bool onlyRounds(const Rewriter& graph, const Node& node)
{
    const auto isWideFloat = [](DType type) { return isFloat(type) && sizeOf(type) > 1; };
    return node.is<op::Convert>() && isWideFloat(node.shape.dtype) && isWideFloat(graph.typeOf(node.operands[0]));
}

} // namespace

Scaled withoutScale(Rewriter& graph, const Node& product, std::size_t side)
{
    const Scaled unchanged{product.operands[side]};
    std::vector<Node> steps;
    NodeId id = unchanged.values;
    bool isOnlyUse = graph.isUsedOnce(id);
    while (isView(graph.graph()[id]) || onlyRounds(graph, graph.graph()[id])) {
        id = steps.emplace_back(graph.nodeOf(id)).operands[0];
        isOnlyUse = isOnlyUse && graph.isUsedOnce(id);
    }
    const Node scaled = graph.nodeOf(id);
    NodeId scale;
    if (!isFloat(product.shape.dtype) || !isFloat(scaled.shape.dtype) || !computes(scaled, Function::Multiply)
        || !match::repeated(scale)(graph, scaled.operands[1]))
        return unchanged;
    const std::optional<double> number = graph.uniformValueOf(scale);
    NodeId values = scaled.operands[0];
    for (Node step : steps | std::views::reverse) {
        step.operands = {scale};
        scale = !number && isView(step) ? viewOfBroadcast(graph, step) : scale;
        if (!scale.valid())
            return unchanged;
        step.operands = {values};
        values = graph.copy(std::move(step));
    }
    if (number)
        return {values, graph.splat(*number, product.shape), isOnlyUse};

    const std::vector<std::optional<std::size_t>> resultAxes = resultAxesOf(graph, product, side);
    const Axes varying = varyingAxesOf(graph, scale);
    Axes axes;
    for (const std::size_t axis : varying) {
        const std::optional<std::size_t> inResult = resultAxes[axis];
        if (!inResult)
            return unchanged;
        axes.push_back(*inResult);
    }
    const NodeId factors = graph.convert(alongOnly(graph, scale, varying), product.shape.dtype);
    return {values, graph.broadcast(factors, product.shape.dims, axes), isOnlyUse};
}

NodeId numberBehindSum(Rewriter& graph, const Node& node)
{
    using namespace match;
    NodeId terms;
    double factor = 0;
    if (const auto* reduce = node.as<op::Reduce>(); reduce != nullptr && reduce->combiner == Function::Add
        && once(of(Function::Multiply, any(terms), number(factor)))(graph, node.operands[0]))
        return graph.with(graph.reduce(terms, Function::Add, reduce->axes), Function::Multiply, factor);
    // A matmul's result has to be copied out of PSUM anyway, and that copy multiplies for nothing.
    for (std::size_t side = 0; isProduct(node) && side < 2; ++side) {
        const Scaled operand = withoutScale(graph, node, side);
        if (!operand.isOnlyUse || !graph.uniformValueOf(operand.scale) || graph.isConstant(operand.values))
            continue;
        Node product = node;
        product.operands[side] = operand.values;
        return graph.elementwise(Function::Multiply, {graph.copy(std::move(product)), operand.scale});
    }
    return {};
}

NodeId scaleIntoWeights(Rewriter& graph, const Node& node)
{
    using namespace match;
    NodeId id;
    NodeId scale;
    if (!of(Function::Multiply, once(any(id)), repeated(scale))(graph, node) || !graph.isConstant(scale)
        || !graph.graph()[id].is<op::Convolution>())
        return {};
    Node product = graph.nodeOf(id);
    const auto& convolution = std::get<op::Convolution>(product.primitive);
    const NodeId kernel = product.operands[1];
    const Axes features{convolution.outputAxes[1]};
    if (!graph.graph()[kernel].is<op::Weights>() || !graph.isUsedOnce(kernel)
        || graph.typeOf(kernel) != node.shape.dtype || varyingAxesOf(graph, scale) != features)
        return {};
    const NodeId factors =
        graph.broadcast(alongOnly(graph, scale, features), graph.dimsOf(kernel), {convolution.kernelAxes[0]});
    graph.resumeOperator(product.source);
    product.operands[1] = graph.elementwise(Function::Multiply, {kernel, factors});
    return graph.copy(std::move(product));
}

} // namespace pga::rules
