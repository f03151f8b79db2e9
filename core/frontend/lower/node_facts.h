#pragma once

#include "core/frontend/graph/graph.h"

#include <optional>

namespace pga::lowering {

/// What the planner needs to know about the part of the graph beneath a node.
struct NodeFacts {
    NodeId base{}; ///< The node beneath any reshapes, which has the same elements in the same order.
    std::optional<double> constant{}; ///< Its value, if that is the same everywhere.
    bool isGiven = false; ///< It is made from inputs and constants by elementwise operators and views alone.
    bool isRepeatable = false; ///< Making it again for each user costs less than storing it.
    std::int64_t users = 0; ///< Of a base: the outputs and nodes that use it or its reshapes.
};

IdVector<NodeId, NodeFacts> findFacts(const Graph& graph);

/// Whether a node only picks and rearranges the elements of its operand.
bool isView(const Node& node);

/// The value that a combiner leaves others unchanged with.
double identityOf(Function combiner, DType dtype);

} // namespace pga::lowering
