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
        const Scaled operand = withoutScale(graph, node, side);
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

NodeId castBeforeJoining(Rewriter& graph, const Node& node)
{
    if (!node.is<op::Convert>() || sizeOf(node.shape.dtype) >= sizeOf(graph.typeOf(node.operands[0])))
        return {};
    Node joined = graph.nodeOf(node.operands[0]);
    if ((!joined.is<op::Concatenate>() && !joined.is<op::Pad>()) || !graph.isUsedOnce(node.operands[0]))
        return {};
    graph.resumeOperator(joined.source);
    joined.shape.dtype = node.shape.dtype;
    for (NodeId& part : joined.operands)
        part = graph.convert(part, node.shape.dtype);
    return graph.copy(std::move(joined));
}

} // namespace pga::rules
