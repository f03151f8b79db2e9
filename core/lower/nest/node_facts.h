#pragma once

#include "core/graph/ir/graph.h"

#include <optional>

namespace pga::lowering {

/// What the planner needs to know about the part of the graph beneath a node.
struct NodeFacts {
    NodeId base{}; ///< The node beneath any reshapes, which has the same elements in the same order.
    std::optional<double> constant{}; ///< Its value, if that is the same everywhere.
    bool isLight = false; ///< It only widens or microscales a value, or casts or unpacks an input or a constant.
    bool isEpilogue = false; ///< A contraction leads to it by elementwise steps whose results nothing else uses.
    bool isRepeatable = false; ///< Making it again for each user costs less than storing it.
    NodeId updatedBy{}; ///< Of a base: the last node that gives it again with some elements replaced.
};

IdVector<NodeId, NodeFacts> findFacts(const Graph& graph);

} // namespace pga::lowering
