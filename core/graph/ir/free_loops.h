#pragma once

#include "core/graph/ir/graph.h"

namespace pga {

/// An axis of an operand, or with no operand of the result.
struct LoopAxis {
    std::optional<std::size_t> operand;
    std::size_t axis;
    bool operator==(const LoopAxis&) const = default;
};

/// The axes that one loop of a node walks together, as a letter does in an einsum. That of the result comes first.
using FreeLoop = std::vector<LoopAxis>;

/// A matmul has (result 0, lhs 0), (result 1, rhs 1) and (lhs 1, rhs 0). An axis whose steps are not alike and apart,
/// such as a padded one, is in no loop. Not for a Reshape, whose axes are other ones than its operand's.
std::vector<FreeLoop> freeLoopsOf(const Graph& graph, const Node& node);

} // namespace pga
