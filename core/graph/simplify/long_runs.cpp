#include "core/graph/simplify/long_runs.h"

#include "core/graph/simplify/rules.h"

#include <algorithm>

// A softmax over 50,257 words has no rows to fill the partitions with, and its length has no useful divisor. So each
// step of it is done twice: on 50,176 elements, which are 128 rows of 392, and on the 81 that are left.
namespace pga::rules {
namespace {

/// Where the axis is cut; nothing if the array needs no cut.
std::optional<std::int64_t> bodyOf(const Dims& dims, std::size_t axis)
{
    const std::int64_t length = dims[axis];
    const std::int64_t body = length - length % rowsForRunOf(length);
    return areFewAndLong(productOf(dims) / length, length) && body < length ? std::optional(body) : std::nullopt;
}

bool isInTwoParts(const Rewriter& graph, NodeId id, std::size_t axis, std::int64_t body)
{
    const Node& node = graph.graph()[id];
    return node.is<op::Concatenate>() && node.as<op::Concatenate>()->axis == axis && node.operands.size() == 2
        && graph.dimsOf(node.operands[0])[axis] == body;
}

NodeId partOf(Rewriter& graph, NodeId id, std::size_t axis, std::int64_t body, std::size_t which)
{
    if (isInTwoParts(graph, id, axis, body))
        return graph.graph()[id].operands[which];
    return graph.sliceAlong(id, axis, which == 0 ? SliceDim{0, body} : SliceDim{body, graph.dimsOf(id)[axis]});
}

NodeId inTwoParts(Rewriter& graph, const Node& node, std::size_t axis, std::int64_t body)
{
    std::vector<NodeId> parts;
    for (const std::size_t which : {0U, 1U}) {
        Node part = node;
        for (NodeId& operand : part.operands)
            operand = partOf(graph, operand, axis, body, which);
        part.shape.dims = graph.dimsOf(part.operands[0]);
        parts.push_back(graph.copy(std::move(part)));
    }
    return graph.concatenate(std::move(parts), axis);
}

} // namespace

NodeId reductionInTwoParts(Rewriter& graph, const Node& node)
{
    const auto* reduce = node.as<op::Reduce>();
    const auto body =
        reduce && !reduce->axes.empty() ? bodyOf(graph.dimsOf(node.operands[0]), reduce->axes.back()) : std::nullopt;
    if (!body)
        return {};
    const auto part = [&](std::size_t which) {
        const NodeId terms = partOf(graph, node.operands[0], reduce->axes.back(), *body, which);
        return graph.reduce(terms, reduce->combiner, reduce->axes);
    };
    return graph.elementwise(reduce->combiner, {part(0), part(1)});
}

NodeId rowsInTwoParts(Rewriter& graph, const Node& node)
{
    if (!isPointwise(node) || node.shape.rank() == 0)
        return {};
    const std::size_t axis = node.shape.rank() - 1;
    const std::optional<std::int64_t> body = bodyOf(node.shape.dims, axis);
    const auto callsForIt = [&](NodeId operand) {
        const Node& spread = graph.graph()[operand];
        const bool isOfRow = spread.is<op::Broadcast>() && std::ranges::count(varyingAxesOf(graph, operand), axis) == 0
            && !graph.graph()[graph.beneathViews(operand)].operands.empty();
        return isOfRow || isInTwoParts(graph, operand, axis, *body);
    };
    return body && std::ranges::any_of(node.operands, callsForIt) ? inTwoParts(graph, node, axis, *body) : NodeId();
}

NodeId epilogueInTwoParts(Rewriter& graph, const Node& node)
{
    if (!isPointwise(node))
        return {};
    for (const NodeId operand : node.operands) {
        const Node& whole = graph.graph()[operand];
        const auto isOwnWork = [&](NodeId part) {
            const Node& work = graph.graph()[graph.beneathViews(part)];
            return work.source == whole.source && (work.is<op::Convolution>() || isPointwise(work));
        };
        if (const auto* joined = whole.as<op::Concatenate>(); joined && whole.operands.size() == 2
            && graph.isUsedOnce(operand) && std::ranges::all_of(whole.operands, isOwnWork))
            return inTwoParts(graph, node, joined->axis, graph.dimsOf(whole.operands[0])[joined->axis]);
    }
    return {};
}

} // namespace pga::rules
