#pragma once

#include "core/graph/ir/graph_builder.h"

#include <functional>
#include <stop_token>

namespace pga {

/// Makes a new graph from an old one, a node at a time. Operators keep their places and names. One whose work has all
/// gone to another leaves its name there.
class Rewriter : public GraphBuilder {
public:
    /// Gets an old node whose operands are already those of the new graph. Gives what stands for it there, or an
    /// invalid id to have it copied.
    using Rule = std::function<NodeId(Rewriter&, const Node&)>;

    /// Gives a node to the first of `rules` that applies. Empty arrays are left to the planner.
    static Rule firstOf(std::vector<NodeId (*)(Rewriter&, const Node&)> rules);

    /// Outputs keep their types, whatever the rule makes of the nodes. What the rule leaves unused is removed.
    static Graph apply(Graph graph, const Rule& rule, const std::stop_token& stop = {});
    /// The same, but the rule gets the nodes that it makes too, so one step can lead to the next. Every node keeps its
    /// type. The rule may not remember nodes, since they are made anew.
    static Graph settle(Graph graph, const Rule& rule, const std::stop_token& stop = {});

    /// The old node that the rule has been given.
    NodeId current() const { return m_current; }
    /// What stands for an earlier old node.
    NodeId standInFor(NodeId old) const { return m_standIns[old]; }
    /// Whether it goes if its one user does.
    bool isUsedOnce(NodeId id) const { return id.value >= m_uses.size() || m_uses[id] <= 1; }

    /// A copy, since adding a node moves the others.
    Node nodeOf(NodeId id) const { return graph()[id]; }
    DType typeOf(NodeId id) const { return graph()[id].shape.dtype; }
    Dims dimsOf(NodeId id) const { return graph()[id].shape.dims; }
    std::int64_t elementsOf(NodeId id) const { return graph()[id].shape.elements(); }

    NodeId beneathViews(NodeId id) const;
    /// The views that lead from beneathViews(id) to `id`, taken of another node of the same sizes.
    NodeId viewLike(NodeId id, NodeId base);
    NodeId sliceAlong(NodeId operand, std::size_t axis, SliceDim range);
    NodeId padAlong(NodeId operand, std::size_t axis, PadDim padding, double value = 0);
    /// `function` of `operand` and a number.
    NodeId with(NodeId operand, Function function, double number);
    /// A constant as weights, so that nothing is left to work out at run time.
    NodeId stored(NodeId constant);

private:
    Rewriter(const Rule& rule, int rounds);

    Graph run(Graph old, const std::stop_token& stop) &&;
    NodeId visit(Node node, int rounds);
    void recountUses(const Node& replaced, NodeId standIn, std::int64_t uses);

    const Rule& m_rule;
    int m_rounds; // How often what the rule makes goes through it again.
    NodeId m_current;
    IdVector<NodeId, NodeId> m_standIns;
    IdVector<NodeId, std::int64_t> m_uses; // By new nodes, and by old ones that are still to come.
};

} // namespace pga
