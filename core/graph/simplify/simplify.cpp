#include "core/graph/simplify/simplify.h"

#include "core/graph/ir/transforms.h"
#include "core/graph/simplify/hoist_slices.h"
#include "core/graph/simplify/rules.h"

#include <algorithm>
#include <map>

namespace pga {
namespace {

using RuleFunction = NodeId (*)(Rewriter&, const Node&);

/// The first rule that applies to a node takes it. Empty arrays are left to the planner, which knows their values.
Graph rewriteWith(const Graph& graph, const std::vector<RuleFunction>& list, const std::stop_token& stop)
{
    const auto first = [&](Rewriter& rewriter, const Node& node) {
        const auto isEmpty = [&](NodeId operand) { return rewriter.graph()[operand].shape.elements() == 0; };
        NodeId result;
        if (node.shape.elements() == 0 || std::ranges::any_of(node.operands, isEmpty))
            return result;
        for (const RuleFunction rule : list)
            result = result.valid() ? result : rule(rewriter, node);
        return result;
    };
    return Rewriter::apply(graph, first, stop);
}

/// A gather wants its table's rows whole, and a matmul wants them on partitions. A constant can be stored both ways, so
/// its gathers get a copy of their own.
Graph withOwnTablesForGathers(const Graph& graph, const std::stop_token& stop)
{
    std::map<NodeId, NodeId> tables;
    const auto rule = [&](Rewriter& rewriter, Node node) {
        if (!node.is<op::Gather>() || !rewriter.graph()[node.operands[0]].is<op::Weights>())
            return NodeId();
        NodeId& table = tables[node.operands[0]];
        table = node.operands[0] = table.valid() ? table : rewriter.copy(rewriter.nodeOf(node.operands[0]));
        return rewriter.copy(std::move(node));
    };
    return Rewriter::apply(graph, rule, stop);
}

} // namespace

Graph simplify(Graph graph, const std::stop_token& stop)
{
    graph = withoutDeadNodes(std::move(graph));
    // Before the rules, since the slices that stand for a convolution's stride are none that a compiler would move.
    graph = hoistSlices(graph, stop);
    graph = rewriteWith(graph, {rules::narrowOperands, rules::productAsSilu}, stop);
    return rewriteWith(graph, {rules::convolutionAsDot, rules::windowAsReduction}, stop);
}

Graph decomposeOperators(const Graph& graph, const std::stop_token& stop)
{
    return rewriteWith(withOwnTablesForGathers(graph, stop),
                       {rules::convolutionByPhases, rules::paddingBeforeLargeWindow, rules::reductionInTwoParts}, stop);
}

} // namespace pga
