#pragma once

#include "core/graph/simplify/rewriter.h"

// Patterns for the rules. Each is a function that says whether a node fits, and notes on the way what it was asked to:
//
//     NodeId x;
//     double c = 0;
//     if (of(Multiply, once(of(Exp, any(x))), number(c))(graph, node))
//
// finds c * exp(x) and exp(x) * c, if nothing else uses that exponential.
namespace pga::match {

inline auto any(NodeId& found)
{
    return [&found](const Rewriter& /*graph*/, NodeId id) { return (found = id).valid(); };
}

/// The same number in every element.
inline auto number(double& found)
{
    return [&found](const Rewriter& graph, NodeId id) {
        const std::optional<double> value = graph.uniformValueOf(id);
        found = value.value_or(0);
        return value.has_value();
    };
}

inline auto exactly(double wanted)
{
    return [wanted](const Rewriter& graph, NodeId id) { return graph.uniformValueOf(id) == wanted; };
}

/// A number, or a smaller array that is broadcast.
inline auto repeated(NodeId& found)
{
    return [&found](const Rewriter& graph, NodeId id) {
        found = id;
        return graph.graph()[id].is<op::Splat>() || graph.graph()[id].is<op::Broadcast>();
    };
}

template <typename Pattern>
auto once(Pattern pattern)
{
    return [pattern](const Rewriter& graph, NodeId id) { return graph.isUsedOnce(id) && pattern(graph, id); };
}

inline NodeId beneathReshapes(const Rewriter& graph, NodeId id)
{
    while (graph.graph()[id].is<op::Reshape>())
        id = graph.graph()[id].operands[0];
    return id;
}

/// Looks through reshapes.
template <typename Pattern>
auto reshaped(Pattern pattern)
{
    return [pattern](const Rewriter& graph, NodeId id) { return pattern(graph, beneathReshapes(graph, id)); };
}

/// Notes the axes that it reduces. It looks through reshapes of the result.
template <typename Pattern>
auto reductionOf(Function combiner, Axes& axes, Pattern terms)
{
    return reshaped([=, &axes](const Rewriter& graph, NodeId id) {
        const auto* reduce = graph.graph()[id].as<op::Reduce>();
        if (!reduce || reduce->combiner != combiner)
            return false;
        axes = reduce->axes;
        return terms(graph, graph.graph()[id].operands[0]);
    });
}

inline auto squareOf(NodeId& found)
{
    return [&found](const Rewriter& graph, NodeId id) {
        const Node& node = graph.graph()[id];
        return computes(node, Function::Multiply) && (found = node.operands[0]) == node.operands[1];
    };
}

/// An elementwise node. The operands of a combiner may come in either order.
template <typename First, typename... Second>
auto of(Function function, First first, Second... second)
{
    return [=]<typename Subject>(const Rewriter& graph, const Subject& subject) {
        const auto fits = [&](const Node& node) {
            const auto inOrder = [&](NodeId one, [[maybe_unused]] NodeId other) {
                return (first(graph, one) && ... && second(graph, other));
            };
            return computes(node, function)
                && (inOrder(node.operands.front(), node.operands.back())
                    || (isCombiner(function) && inOrder(node.operands.back(), node.operands.front())));
        };
        if constexpr (std::is_same_v<Subject, Node>)
            return fits(subject);
        else
            return fits(graph.graph()[subject]);
    };
}

} // namespace pga::match
