#pragma once

#include "core/graph/ir/graph.h"

namespace pga {

/// Positions in Graph::sources, counted from 0. Both ends are included.
struct OperatorRange {
    std::size_t first = 0;
    std::size_t last = 0;

    bool operator==(const OperatorRange&) const = default;
};

/// Keeps the nodes of the operators in `range`. Values that cross the cut become inputs and outputs, and operators
/// keep their positions. `last` may lie past the end. Throws Error (BadSetting) if the range computes nothing.
Graph takeOperators(const Graph& graph, OperatorRange range);

/// Keeps the nodes that some output needs, in their order. Operators keep their positions.
Graph withoutDeadNodes(Graph graph);

/// Every float32 value becomes `dtype`, inputs and outputs too.
Graph castFloats(Graph graph, DType dtype);

} // namespace pga
