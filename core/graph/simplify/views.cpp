#include "core/graph/simplify/rules.h"

#include <algorithm>

// Exporters reach one arrangement by many chains of views. These rules leave one chain for each, as far as that is
// simple: a broadcast comes last and takes no axis of size 1, and what moves no element is a reshape.
namespace pga::rules {
namespace {

/// Each axis of the reshape has to be made of repeated axes alone, or of others alone.
NodeId reshapeOfBroadcast(Rewriter& graph, const Node& spread, const Dims& dims)
{
    const Axes& axes = std::get<op::Broadcast>(spread.primitive).axes;
    const Dims given = graph.dimsOf(spread.operands[0]);
    if (!std::ranges::is_sorted(axes))
        return {};
    struct Run {
        bool isKept;
        std::int64_t size;
    };
    std::vector<Run> runs;
    const Axes varying = picked(axes, axesAboveOne(given));
    for (const std::size_t axis : axesAboveOne(spread.shape.dims)) {
        const bool isKept = std::ranges::count(varying, axis) > 0;
        if (runs.empty() || runs.back().isKept != isKept)
            runs.push_back({isKept, 1});
        runs.back().size *= spread.shape.dims[axis];
    }
    Axes kept;
    auto run = runs.begin();
    for (const std::size_t axis : axesAboveOne(dims)) {
        if (run->size % dims[axis] != 0)
            return {};
        if (run->isKept)
            kept.push_back(axis);
        run->size /= dims[axis];
        run += run->size == 1 ? 1 : 0;
    }
    return graph.broadcast(graph.reshape(spread.operands[0], pick(dims, kept)), dims, kept);
}

NodeId simplerBroadcast(Rewriter& graph, const Node& node)
{
    const Axes& axes = std::get<op::Broadcast>(node.primitive).axes;
    const Node operand = graph.nodeOf(node.operands[0]);
    const Axes varying = axesAboveOne(operand.shape.dims);
    if (const auto* inner = operand.as<op::Broadcast>())
        return graph.broadcast(operand.operands[0], node.shape.dims, picked(axes, inner->axes));
    if (operand.shape.elements() == node.shape.elements() && std::ranges::is_sorted(picked(axes, varying)))
        return graph.reshape(node.operands[0], node.shape.dims);
    if (varying.size() < axes.size()) {
        return graph.broadcast(graph.reshape(node.operands[0], pick(operand.shape.dims, varying)), node.shape.dims,
                               picked(axes, varying));
    }
    if (std::ranges::is_sorted(axes))
        return {};
    Axes order = varying;
    std::ranges::sort(order, {}, [&](std::size_t axis) { return axes[axis]; });
    return graph.broadcast(graph.transpose(node.operands[0], order), node.shape.dims, picked(axes, order));
}

} // namespace

bool movesOnlyUnitAxes(const Graph& graph, const Node& node)
{
    const auto sizesAboveOne = [](const Dims& dims) { return pick(dims, axesAboveOne(dims)); };
    return node.is<op::Reshape>() && sizesAboveOne(node.shape.dims) == sizesAboveOne(graph.operandShape(node, 0).dims);
}

NodeId viewOfBroadcast(Rewriter& graph, const Node& node)
{
    if ((!node.is<op::Reshape>() && !node.is<op::Transpose>()) || !graph.graph()[node.operands[0]].is<op::Broadcast>())
        return {};
    const Node spread = graph.nodeOf(node.operands[0]);
    const auto* transpose = node.as<op::Transpose>();
    if (!transpose)
        return reshapeOfBroadcast(graph, spread, node.shape.dims);
    return graph.broadcast(spread.operands[0], node.shape.dims,
                           picked(inverseOf(transpose->permutation), std::get<op::Broadcast>(spread.primitive).axes));
}

NodeId fewerViews(Rewriter& graph, const Node& node)
{
    if (!isView(node))
        return {};
    if (node.is<op::Broadcast>())
        return simplerBroadcast(graph, node);
    const Node operand = graph.nodeOf(node.operands[0]);
    if (node.is<op::Reshape>() && operand.is<op::Reshape>())
        return graph.reshape(operand.operands[0], node.shape.dims);
    if (const auto* reverse = node.as<op::Reverse>()) {
        if (productOf(pick(node.shape.dims, reverse->axes)) == 1)
            return node.operands[0];
        const auto* inner = operand.as<op::Reverse>();
        return inner && std::ranges::is_permutation(inner->axes, reverse->axes) ? operand.operands[0] : NodeId();
    }
    if (const auto* transpose = node.as<op::Transpose>()) {
        if (std::ranges::is_sorted(picked(transpose->permutation, axesAboveOne(node.shape.dims))))
            return graph.reshape(node.operands[0], node.shape.dims);
        if (const auto* inner = operand.as<op::Transpose>())
            return graph.transpose(operand.operands[0], picked(inner->permutation, transpose->permutation));
    }
    return viewOfBroadcast(graph, node);
}

Axes varyingAxesOf(const Rewriter& graph, NodeId id)
{
    const Node& node = graph.graph()[id];
    if (node.is<op::Splat>())
        return {};
    const auto* spread = node.as<op::Broadcast>();
    Axes axes =
        spread ? picked(spread->axes, axesAboveOne(graph.dimsOf(node.operands[0]))) : axesAboveOne(node.shape.dims);
    std::ranges::sort(axes);
    return axes;
}

Axes varyingAxesOf(const Rewriter& graph, std::span<const NodeId> ids)
{
    Axes all;
    for (const NodeId id : ids)
        all = joined(all, varyingAxesOf(graph, id));
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
}

NodeId alongOnly(Rewriter& graph, NodeId id, const Axes& axes)
{
    const Node node = graph.nodeOf(id);
    const Dims dims = pick(node.shape.dims, axes);
    if (const auto* splat = node.as<op::Splat>())
        return graph.splat(splat->value, {node.shape.dtype, dims});
    const auto* spread = node.as<op::Broadcast>();
    const NodeId source = spread ? node.operands[0] : id;
    const Axes varying = axesAboveOne(graph.dimsOf(source));
    Axes places = spread ? picked(spread->axes, varying) : varying;
    for (std::size_t& place : places)
        place = static_cast<std::size_t>(std::ranges::find(axes, place) - axes.begin());
    return graph.broadcast(graph.reshape(source, pick(graph.dimsOf(source), varying)), dims, places);
}

NodeId workBeforeViews(Rewriter& graph, const Node& node)
{
    // Packed and microscaled weights are widened after they are spread, a tile at a time.
    const auto isByte = [&](NodeId id) { return sizeOf(graph.typeOf(id)) == 1 && graph.typeOf(id) != DType::Bool; };
    if (!isPointwise(node) || std::ranges::any_of(node.operands, isByte))
        return {};
    Node smaller = node;
    if (const Axes axes = varyingAxesOf(graph, node.operands);
        productOf(pick(node.shape.dims, axes)) < node.shape.elements()) {
        smaller.shape.dims = pick(node.shape.dims, axes);
        for (NodeId& operand : smaller.operands)
            operand = alongOnly(graph, operand, axes);
        return graph.broadcast(graph.copy(std::move(smaller)), node.shape.dims, axes);
    }

    // A reduction that keeps its axes, with size 1, is then followed by the same nodes as one that drops them.
    const auto isNumber = [&](NodeId id) { return graph.graph()[id].is<op::Splat>(); };
    const auto gainsUnitAxes = [&](NodeId id) {
        const Node& operand = graph.graph()[id];
        return movesOnlyUnitAxes(graph.graph(), operand)
            && graph.graph().operandShape(operand, 0).rank() < operand.shape.rank();
    };
    const auto first = std::ranges::find_if(node.operands, gainsUnitAxes);
    if (first == node.operands.end()
        || !std::ranges::all_of(node.operands, [&](NodeId id) { return isNumber(id) || gainsUnitAxes(id); }))
        return {};
    smaller.shape.dims = graph.dimsOf(graph.graph()[*first].operands[0]);
    for (NodeId& operand : smaller.operands)
        operand = graph.reshape(operand, smaller.shape.dims);
    return graph.reshape(graph.copy(std::move(smaller)), node.shape.dims);
}

} // namespace pga::rules
