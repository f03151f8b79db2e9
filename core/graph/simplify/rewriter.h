#pragma once

#include "core/graph/ir/graph_builder.h"

#include <functional>
#include <stop_token>

namespace pga {

/// Makes a new graph from an old one, a node at a time. Operators keep their places and names.
class Rewriter : public GraphBuilder {
public:
    /// Gets an old node whose operands are already those of the new graph. Gives what stands for it there, or an
    /// invalid id to have it copied.
    using Rule = std::function<NodeId(Rewriter&, const Node&)>;

    /// Outputs keep their types, whatever the rule makes of the nodes. What the rule leaves unused is removed.
    static Graph apply(const Graph& graph, const Rule& rule, const std::stop_token& stop = {});

    /// A copy, since adding a node moves the others.
    Node nodeOf(NodeId id) const { return graph()[id]; }
    DType typeOf(NodeId id) const { return graph()[id].shape.dtype; }
    Dims dimsOf(NodeId id) const { return graph()[id].shape.dims; }

    NodeId beneathViews(NodeId id) const;
    /// The views that lead from beneathViews(id) to `id`, taken of another node of the same sizes.
    NodeId viewLike(NodeId id, NodeId base);

    NodeId sliceAlong(NodeId operand, std::size_t axis, SliceDim range);
};

} // namespace pga
