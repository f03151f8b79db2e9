#include "core/graph/simplify/match.h"
#include "core/graph/simplify/rules.h"

#include <algorithm>
#include <cmath>

// These rules leave one way to write each piece of arithmetic. They reorder sums and products of floats, as the real
// compiler does.
namespace pga::rules {
namespace {

using enum Function;
using namespace match;

/// Whether `a` and `b` together still repeat along some axis of `shape`.
bool staySmall(const Rewriter& graph, NodeId a, NodeId b, const Shape& shape)
{
    return productOf(pick(shape.dims, varyingAxesOf(graph, std::array{a, b}))) < shape.elements();
}

/// Whether `id` is a view that shows no element twice, and nothing else uses what lies beneath it.
bool isOnlyViewOfIt(const Rewriter& graph, NodeId id)
{
    for (const std::int64_t elements = graph.elementsOf(id); graph.isUsedOnce(id) && graph.elementsOf(id) == elements;
         id = graph.graph()[id].operands[0]) {
        if (!isView(graph.graph()[id]))
            return true;
    }
    return false;
}

NodeId wholePower(Rewriter& graph, NodeId base, int exponent)
{
    if (exponent == 1)
        return base;
    const NodeId root = wholePower(graph, base, exponent / 2);
    const NodeId square = graph.elementwise(Multiply, {root, root});
    return exponent % 2 == 0 ? square : graph.elementwise(Multiply, {square, base});
}

} // namespace

NodeId uniformAsSplat(Rewriter& graph, const Node& node)
{
    if (!node.is<op::Iota>() && (node.operands.empty() || !graph.uniformValueOf(node.operands[0])))
        return {};
    const std::optional<double> value = graph.uniformValueOf(graph.copy(node));
    return value ? graph.splat(*value, node.shape) : NodeId();
}

NodeId withoutIdleWork(Rewriter& graph, const Node& node)
{
    if (node.is<op::Convert>()) {
        const Node& before = graph.graph()[node.operands[0]];
        const bool wasWidened = before.is<op::Convert>() && isFloat(before.shape.dtype)
            && isFloat(graph.typeOf(before.operands[0]))
            && sizeOf(graph.typeOf(before.operands[0])) < sizeOf(before.shape.dtype);
        return wasWidened ? graph.convert(before.operands[0], node.shape.dtype) : NodeId();
    }
    const auto* elementwise = node.as<op::Elementwise>();
    if (!elementwise)
        return {};
    const Function function = elementwise->function;
    NodeId x;
    if ((isCombiner(function) && of(function, any(x), exactly(identityOf(function, node.shape.dtype)))(graph, node))
        || of(Subtract, any(x), exactly(0))(graph, node) || of(Divide, any(x), exactly(1))(graph, node)
        || of(Not, of(Not, any(x)))(graph, node))
        return x;
    if (function != Select)
        return {};
    // In a folded loop, a constant stands for those of the other trips.
    const std::optional<double> truth = graph.uniformValueOf(node.operands[0]);
    if (node.operands[1] == node.operands[2] || (truth && graph.graph().sources[node.source].repeats == 1))
        return node.operands[truth == 0 ? 2 : 1];
    if (of(Not, any(x))(graph, node.operands[0]))
        return graph.elementwise(Select, {x, node.operands[2], node.operands[1]});
    return {};
}

NodeId smallPower(Rewriter& graph, const Node& node)
{
    constexpr double highest = 8;
    NodeId base;
    double exponent = 0;
    if (!of(Power, any(base), number(exponent))(graph, node) || (exponent < 1 && !isFloat(node.shape.dtype)))
        return {};
    const double size = std::abs(exponent);
    if (size == 0.5)
        return graph.elementwise(exponent > 0 ? Sqrt : Rsqrt, {base});
    if (size == 0 || size > highest || size != std::floor(size))
        return {};
    const NodeId power = wholePower(graph, base, static_cast<int>(size));
    return exponent > 0 ? power : graph.elementwise(Reciprocal, {power});
}

NodeId divisionAsProduct(Rewriter& graph, const Node& node)
{
    if (!isFloat(node.shape.dtype))
        return {};
    NodeId x;
    NodeId y;
    double c = 0;
    if (of(Divide, any(x), number(c))(graph, node))
        return graph.with(x, Multiply, 1 / c);
    if (of(Reciprocal, of(Sqrt, any(x)))(graph, node))
        return graph.elementwise(Rsqrt, {x});
    if (of(Divide, number(c), any(y))(graph, node))
        return graph.with(graph.elementwise(Reciprocal, {y}), Multiply, c);
    if (of(Divide, any(x), repeated(y))(graph, node))
        return graph.elementwise(Multiply, {x, graph.elementwise(Reciprocal, {y})});
    if (of(Divide, any(x), once(of(Sqrt, any(y))))(graph, node))
        return graph.elementwise(Multiply, {x, graph.elementwise(Rsqrt, {y})});
    // With a divisor for each element, a division is the one instruction.
    if (of(Multiply, any(x), once(of(Reciprocal, any(y))))(graph, node) && !graph.uniformValueOf(x))
        return graph.elementwise(Divide, {x, y});
    return {};
}

NodeId plainerArithmetic(Rewriter& graph, const Node& node)
{
    const auto* elementwise = node.as<op::Elementwise>();
    if (!elementwise || !isFloat(node.shape.dtype))
        return {};
    NodeId x;
    NodeId y;
    NodeId z;
    if (isCombiner(elementwise->function) && repeated(x)(graph, node.operands[0])
        && varyingAxesOf(graph, x).size() < varyingAxesOf(graph, node.operands[1]).size())
        return graph.elementwise(elementwise->function, {node.operands[1], x});
    if (of(Negate, any(x))(graph, node) || of(Subtract, exactly(0), any(x))(graph, node))
        return graph.with(x, Multiply, -1);
    if (of(Subtract, any(x), repeated(y))(graph, node) && graph.isConstant(y))
        return graph.elementwise(Add, {x, graph.with(y, Multiply, -1)});
    if (of(Add, any(x), once(of(Multiply, any(y), exactly(-1))))(graph, node))
        return graph.elementwise(Subtract, {x, y});
    if (of(Add, any(x), any(y))(graph, node) && x == y)
        return graph.with(x, Multiply, 2);
    if (of(Maximum, any(x), exactly(0))(graph, node))
        return graph.elementwise(Relu, {x});
    if (of(Minimum, once(of(Maximum, any(x), repeated(y))), repeated(z))(graph, node))
        return graph.elementwise(Clamp, {y, x, z});
    if (of(Minimum, once(of(Relu, any(x))), repeated(z))(graph, node))
        return graph.elementwise(Clamp, {graph.splat(0, node.shape), x, z});
    return {};
}

NodeId smallOperandsTogether(Rewriter& graph, const Node& node)
{
    if (!isFloat(node.shape.dtype))
        return {};
    NodeId x;
    NodeId a;
    NodeId b;
    for (const Function function : {Add, Multiply}) {
        const auto apply = [&](NodeId left, NodeId right) { return graph.elementwise(function, {left, right}); };
        if (of(function, once(of(function, any(x), repeated(a))), repeated(b))(graph, node)
            && staySmall(graph, a, b, node.shape))
            return apply(x, apply(a, b));
        // A row's factor times a column's is as large as the result, and a pass more.
        if (of(function, any(x), once(of(function, repeated(a), repeated(b))))(graph, node) && !graph.isConstant(a)
            && !repeated(x)(graph, x))
            return apply(apply(x, a), b);
    }
    // Two numbers meet through the views between them.
    double first = 0;
    double second = 0;
    if (of(Multiply, any(a), number(second))(graph, node) && isOnlyViewOfIt(graph, a)
        && of(Multiply, any(x), number(first))(graph, graph.beneathViews(a)))
        return graph.viewLike(a, graph.with(x, Multiply, first * second));
    // A convolution's bias and then a batch norm are one factor and one addend.
    if (of(Multiply, once(of(Add, any(x), repeated(a))), repeated(b))(graph, node)
        && graph.graph()[x].is<op::Convolution>() && graph.isConstant(a) && graph.isConstant(b)
        && !graph.uniformValueOf(b) && staySmall(graph, a, b, node.shape))
        return graph.elementwise(Add, {graph.elementwise(Multiply, {x, b}), graph.elementwise(Multiply, {a, b})});
    return {};
}

} // namespace pga::rules
