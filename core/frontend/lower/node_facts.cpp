#include "core/frontend/lower/node_facts.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pga::lowering {
namespace {

/// The most elementwise steps, in a mask or the like, that are repeated rather than stored.
constexpr std::int64_t maxRepeatedSteps = 8;

double converted(double value, DType dtype)
{
    if (dtype == DType::Bool)
        return value != 0 ? 1 : 0;
    return isFloat(dtype) ? value : std::trunc(value);
}

std::optional<double> constantOf(const Graph& graph, const Node& node, const IdVector<NodeId, NodeFacts>& facts)
{
    if (const auto* splat = node.as<op::Splat>())
        return splat->value;
    if (isView(node) || node.is<op::Convert>()) {
        const std::optional<double> value = facts[node.operands[0]].constant;
        return value && node.is<op::Convert>() ? converted(*value, node.shape.dtype) : value;
    }
    if (std::ranges::none_of(node.operands, [&](NodeId id) { return graph[id].shape.elements() == 0; }))
        return std::nullopt;
    if (const auto* reduce = node.as<op::Reduce>())
        return identityOf(reduce->combiner, node.shape.dtype);
    if (const auto* window = node.as<op::ReduceWindow>())
        return identityOf(window->combiner, node.shape.dtype);
    return node.is<op::Dot>() || node.is<op::Convolution>() ? std::optional(0.0) : std::nullopt;
}

/// The elementwise steps that make a node without touching memory; past the limit if there is no such way.
std::int64_t stepsOf(const Node& node, const IdVector<NodeId, std::int64_t>& steps)
{
    if (!isView(node) && !node.is<op::Elementwise>() && !node.is<op::Convert>() && !node.is<op::Iota>())
        return maxRepeatedSteps + 1;
    std::int64_t total = isView(node) ? 0 : 1;
    for (const NodeId operand : node.operands)
        total += steps[operand];
    return std::min(total, maxRepeatedSteps + 1);
}

} // namespace

IdVector<NodeId, NodeFacts> findFacts(const Graph& graph)
{
    IdVector<NodeId, NodeFacts> facts(graph.nodes.size());
    IdVector<NodeId, std::int64_t> steps(graph.nodes.size());
    IdVector<NodeId, bool> isInputView(graph.nodes.size());
    for (const NodeId id : graph.nodes.ids()) {
        const Node& node = graph[id];
        const bool isCast = isView(node) || node.is<op::Convert>();
        NodeFacts& own = facts[id];
        own.base = node.is<op::Reshape>() ? facts[node.operands[0]].base : id;
        own.constant = constantOf(graph, node, facts);
        own.isGiven = (node.operands.empty() || isCast || node.is<op::Elementwise>()) && !node.is<op::Opaque>()
            && std::ranges::all_of(node.operands, [&](NodeId operand) { return facts[operand].isGiven; });
        steps[id] = own.constant ? 0 : stepsOf(node, steps);
        isInputView[id] = isCast ? isInputView[node.operands[0]] : node.is<op::Parameter>() || node.is<op::Weights>();
        own.isRepeatable = isView(node) || (isCast && isInputView[id]) || steps[id] <= maxRepeatedSteps;
        for (const NodeId operand : node.operands)
            facts[facts[operand].base].users += node.is<op::Reshape>() ? 0 : 1;
    }
    for (const GraphOutput& output : graph.outputs)
        ++facts[facts[output.node].base].users;
    return facts;
}

bool isView(const Node& node)
{
    return node.is<op::Reshape>() || node.is<op::Broadcast>() || node.is<op::Transpose>() || node.is<op::Slice>()
        || node.is<op::Reverse>();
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

} // namespace pga::lowering
