#pragma once

#include "core/graph/ir/graph.h"
#include "core/graph/simplify/region.h"

namespace pga {

/// A node that computes only a region of what it did, from regions of its operands.
struct NarrowedNode {
    Node node;
    Region region;
    std::vector<Region> operands{};
    NodeId made{}; ///< In the new graph.
};

/// Narrows a node along each axis on which it can, to at least what is wanted of it. It may become another primitive.
NarrowedNode narrowed(const Graph& graph, const Node& node, const Region& wanted);

/// Whether a node may leave some of its operand unread, even where all of its own result is wanted.
bool crops(const Graph& graph, const Node& node);

} // namespace pga
