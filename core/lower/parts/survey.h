#pragma once

#include "core/base/support/units.h"
#include "core/lower/parts/piece.h"

namespace pga::parting {

/// A place in the order of a graph's steps. A cut at a step lies just before it.
using StepId = Id<struct SurveyStepTag>;

/// A rough measure of time, for comparing nodes: the bytes that HBM would move meanwhile.
using Work = double;

/// What cutting needs to know of a graph. Its steps are the live nodes that belong to one piece. The others, such as
/// constants, views and masks, are made again by each piece that uses them, as the lowering would do for each layer.
struct Survey {
    Survey(const Graph& surveyed, const Totals& itsTotals);

    const Graph& graph;
    const Totals& totals;
    IdVector<StepId, NodeId> steps;
    IdVector<NodeId, StepId> stepOf; ///< Not valid for a node that is no step.
    std::vector<GraphOutput> outputs; ///< All are steps: without reshapes, and without those that are inputs.

    bool isStep(NodeId id) const { return stepOf[id].valid(); }
    Work workOf(StepId step) const;
    Work work() const;

    /// Calls `visit` with each step and each leaf that a node's value is made of: itself, if it is one.
    template <typename Visit>
    void forEachOrigin(NodeId id, const Visit& visit) const
    {
        if (isStep(id) || graph[id].operands.empty()) {
            visit(id);
            return;
        }
        for (const NodeId operand : graph[id].operands)
            forEachOrigin(operand, visit);
    }
};

/// Whether the node gives its first operand again, with some elements replaced.
inline bool isUpdate(const Node& node)
{
    return node.is<op::Scatter>() || node.is<op::DynamicUpdateSlice>();
}

/// Whether the node reads only as much of its first operand as it gives.
inline bool isLookup(const Node& node)
{
    return node.is<op::Gather>() || node.is<op::DynamicSlice>();
}

/// Of an update: what it writes into its first operand.
inline const Shape& updatesOf(const Graph& graph, const Node& node)
{
    return graph.operandShape(node, node.is<op::Scatter>() ? 2 : 1);
}

} // namespace pga::parting
