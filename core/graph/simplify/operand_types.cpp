// The Tensor engine multiplies floats, and float32 at a quarter of the rate. A float32 operand that was widened from
// bfloat16 need not be, and bfloat16 holds every 8-bit integer, even less a zero point. So a quantised product
//
//     (float32(a) * s) · (float32(b) * t)    becomes    (bfloat16(a) · bfloat16(b)) * s * t
//
// as long as the scales s and t do not change along what is summed.

#include "core/graph/simplify/rules.h"

#include <cmath>

namespace pga::rules {
namespace {

bool isByteInteger(DType type)
{
    return !isFloat(type) && sizeOf(type) == 1;
}

/// What a value was before it was widened.
NodeId beforeWidening(const Rewriter& graph, NodeId id)
{
    const Node& node = graph.graph()[id];
    const bool isExact = node.is<op::Convert>() && sizeOf(graph.typeOf(node.operands[0])) < sizeOf(node.shape.dtype)
        && (isFloat(node.shape.dtype) || !isFloat(graph.typeOf(node.operands[0])));
    return isExact ? node.operands[0] : id;
}

bool holdsBytes(const Rewriter& graph, NodeId id)
{
    return isByteInteger(graph.typeOf(beforeWidening(graph, graph.beneathViews(id))));
}

/// A known zero point is one of the type that it is subtracted from.
bool isZeroPointOf(const Rewriter& graph, NodeId point, NodeId value)
{
    constexpr double steps = 256;
    const auto* known = graph.graph()[graph.beneathViews(point)].as<op::Splat>();
    const DType type = graph.typeOf(beforeWidening(graph, graph.beneathViews(value)));
    const double lowest = type == DType::Int8 ? -steps / 2 : 0;
    if (known)
        return known->value == std::floor(known->value) && known->value >= lowest && known->value < lowest + steps;
    return graph.typeOf(beforeWidening(graph, graph.beneathViews(point))) == type;
}

/// The same values in the narrowest float type that is known to hold them. It is `id` if there is none narrower.
NodeId narrowest(Rewriter& graph, NodeId id)
{
    const NodeId base = graph.beneathViews(id);
    const Node node = graph.nodeOf(base);
    if (computes(node, Function::Subtract) && sizeOf(node.shape.dtype) > 2 && holdsBytes(graph, node.operands[0])
        && isZeroPointOf(graph, node.operands[1], node.operands[0])) {
        const auto half = [&](NodeId operand) {
            const NodeId bytes = beforeWidening(graph, graph.beneathViews(operand));
            return graph.viewLike(operand, graph.convert(bytes, DType::BFloat16));
        };
        return graph.viewLike(id,
                              graph.elementwise(Function::Subtract, {half(node.operands[0]), half(node.operands[1])}));
    }
    const NodeId narrow = beforeWidening(graph, base);
    if (isFloat(graph.typeOf(narrow)))
        return narrow == base ? id : graph.viewLike(id, narrow);
    const DType type = isByteInteger(graph.typeOf(narrow)) ? DType::BFloat16 : DType::Float32;
    return graph.typeOf(id) == type ? id : graph.viewLike(id, graph.convert(narrow, type));
}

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

/// An operand as values times a scale, the latter spread over the result. The scale is invalid if it has none.
struct Scaled {
    NodeId values;
    NodeId scale{};
};

Scaled withoutScale(Rewriter& graph, const Node& node, std::size_t side)
{
    const Scaled unchanged{node.operands[side]};
    std::vector<std::optional<std::size_t>> resultAxes = resultAxesOf(graph, node, side);
    Node product = graph.nodeOf(unchanged.values);
    const std::optional<Node> transpose = product.is<op::Transpose>() ? std::optional(product) : std::nullopt;
    if (transpose) {
        const Axes& permutation = std::get<op::Transpose>(transpose->primitive).permutation;
        const auto transposed = resultAxes;
        for (std::size_t axis = 0; axis < permutation.size(); ++axis)
            resultAxes[permutation[axis]] = transposed[axis];
        product = graph.nodeOf(product.operands[0]);
    }
    if (!computes(product, Function::Multiply) || !graph.graph()[product.operands[1]].is<op::Broadcast>())
        return unchanged;

    const Node spread = graph.nodeOf(product.operands[1]);
    const Dims dims = graph.dimsOf(spread.operands[0]);
    Dims kept;
    Axes axes;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        const std::optional<std::size_t> resultAxis = resultAxes[std::get<op::Broadcast>(spread.primitive).axes[axis]];
        if (dims[axis] == 1)
            continue;
        if (!resultAxis)
            return unchanged;
        kept.push_back(dims[axis]);
        axes.push_back(*resultAxis);
    }
    const NodeId values = transpose ? graph.viewLike(unchanged.values, product.operands[0]) : product.operands[0];
    const NodeId scale = graph.convert(graph.reshape(spread.operands[0], kept), node.shape.dtype);
    return {values, graph.broadcast(scale, node.shape.dims, axes)};
}

/// The type that the Tensor engine takes two operands in. Unlike 16-bit floats mix, and so do 8-bit ones.
std::optional<DType> commonTypeOf(DType a, DType b)
{
    return sizeOf(a) == sizeOf(b) ? std::nullopt : std::optional(sizeOf(a) > sizeOf(b) ? a : b);
}

} // namespace

NodeId narrowOperands(Rewriter& graph, const Node& node)
{
    if (!node.is<op::Dot>() && !node.is<op::Convolution>())
        return {};
    Node product = node;
    std::vector<NodeId> scales;
    for (std::size_t side = 0; side < 2; ++side) {
        const Scaled operand =
            isFloat(node.shape.dtype) ? withoutScale(graph, node, side) : Scaled{node.operands[side]};
        const NodeId narrow = narrowest(graph, operand.values);
        // Moving a scale pays only if it uncovers narrow values.
        const bool wasNarrow = narrow != operand.values || holdsBytes(graph, operand.values);
        product.operands[side] = wasNarrow ? narrow : node.operands[side];
        if (wasNarrow && operand.scale.valid())
            scales.push_back(operand.scale);
    }
    if (const std::optional<DType> type =
            commonTypeOf(graph.typeOf(product.operands[0]), graph.typeOf(product.operands[1]))) {
        for (NodeId& operand : product.operands)
            operand = graph.convert(operand, *type);
    }
    NodeId result = graph.copy(std::move(product));
    for (const NodeId scale : scales)
        result = graph.elementwise(Function::Multiply, {result, scale});
    return result;
}

} // namespace pga::rules
