#include "core/graph/simplify/rewriter.h"

#include "core/base/support/stop.h"
#include "core/graph/ir/transforms.h"

#include <ranges>

namespace pga {

Graph Rewriter::apply(const Graph& graph, const Rule& rule, const std::stop_token& stop)
{
    Rewriter rewriter;
    rewriter.takeOperatorsOf(graph);
    IdVector<NodeId, NodeId> renumbered;
    for (Node node : graph.nodes) {
        throwIfStopped(stop);
        for (NodeId& operand : node.operands)
            operand = renumbered[operand];
        rewriter.resumeOperator(node.source);
        const NodeId replacement = rule(rewriter, node);
        renumbered.add(replacement.valid() ? replacement : rewriter.copy(std::move(node)));
    }
    for (const GraphOutput& output : graph.outputs) {
        rewriter.resumeOperator(graph[output.node].source);
        rewriter.addOutput(output.name, rewriter.convert(renumbered[output.node], graph[output.node].shape.dtype),
                           output.isForACut);
    }
    return withoutDeadNodes(std::move(rewriter).finish());
}

NodeId Rewriter::beneathViews(NodeId id) const
{
    while (isView(graph()[id]))
        id = graph()[id].operands[0];
    return id;
}

NodeId Rewriter::viewLike(NodeId id, NodeId base)
{
    std::vector<Node> views;
    for (; isView(graph()[id]); id = graph()[id].operands[0])
        views.push_back(graph()[id]);
    for (Node& view : views | std::views::reverse) {
        view.operands = {base};
        view.shape.dtype = typeOf(base);
        base = copy(std::move(view));
    }
    return base;
}

NodeId Rewriter::sliceAlong(NodeId operand, std::size_t axis, SliceDim range)
{
    return slice(operand, rangesAlong(dimsOf(operand), axis, range));
}

} // namespace pga
