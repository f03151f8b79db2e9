#include "core/readers/import/arrays.h"

#include <fmt/format.h>

namespace pga {

NodeId stack(Composer& graph, std::vector<NodeId> parts, std::size_t axis)
{
    for (NodeId& part : parts) {
        if (axis > graph.rankOf(part))
            graph.refuse(fmt::format("axis {} is out of range for rank {}", axis, graph.rankOf(part) + 1));
        part = graph.reshape(part, withAxis(graph.dimsOf(part), axis, 1));
    }
    return graph.concatenate(std::move(parts), axis);
}

NodeId unstack(Composer& graph, NodeId whole, std::size_t axis, std::int64_t position)
{
    const NodeId part = graph.sliceAlong(whole, axis, {position, position + 1, 1});
    return graph.reshape(part, pick(graph.dimsOf(whole), otherAxes(graph.rankOf(whole), {axis})));
}

NodeId scaled(Composer& graph, NodeId input, double factor)
{
    return factor == 1 ? input : graph.apply(Function::Multiply, {input, factor});
}

NodeId concatenateNonEmpty(Composer& graph, const std::vector<NodeId>& parts, std::int64_t axis)
{
    graph.require(!parts.empty(), "there is nothing to concatenate");
    std::vector<NodeId> filled = parts;
    std::erase_if(filled, [&](NodeId part) { return graph.elementsOf(part) == 0; });
    const std::vector<NodeId>& kept = filled.empty() ? parts : filled;
    return graph.concatenate(kept, graph.axisAt(axis, graph.rankOf(kept.front())));
}

NodeId diagonalMask(Composer& graph, const Dims& dims, Function comparison, Composer::Term diagonal)
{
    if (dims.size() < 2)
        graph.refuse(fmt::format("{} has no diagonal, since it is no matrix", dimsText(dims)));
    const Shape matrix{DType::Int32, {dims.end() - 2, dims.end()}};
    return graph.apply(comparison,
                       {graph.iota(matrix, 1), graph.apply(Function::Add, {graph.iota(matrix, 0), diagonal})});
}

NodeId triangleOf(Composer& graph, NodeId input, bool isUpper, Composer::Term diagonal)
{
    const NodeId kept =
        diagonalMask(graph, graph.dimsOf(input), isUpper ? Function::GreaterEqual : Function::LessEqual, diagonal);
    return graph.apply(Function::Select, {kept, input, 0.0});
}

/// Each step takes in the totals so far at twice the distance.
NodeId runningTotals(Composer& graph, NodeId input, const Accumulation& how)
{
    const auto shifted = [&](NodeId values, std::int64_t distance) {
        const std::int64_t low = how.isReversed ? -distance : distance;
        return graph.padAlong(values, how.axis, {low, -low, 0}, how.combiner == Function::Multiply ? 1 : 0);
    };
    NodeId totals = shifted(input, how.isExclusive ? 1 : 0);
    for (std::int64_t distance = 1; distance < graph.dimsOf(input)[how.axis]; distance *= 2)
        totals = graph.apply(how.combiner, {totals, shifted(totals, distance)});
    return totals;
}

} // namespace pga
