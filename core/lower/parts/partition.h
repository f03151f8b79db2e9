#pragma once

#include "core/graph/ir/graph.h"
#include "core/lower/parts/part_role.h"
#include "core/machine/target/target.h"

#include <stop_token>

namespace pga {

/// The part that stands for all those like it.
struct GraphPart {
    Graph graph;
    PartRole role;
};

/// In instructions of all distinct parts together.
struct PartSizes {
    std::int64_t aim = 0; ///< They are left larger where dividing them would cost much accuracy.
    std::int64_t limit = 0; ///< To stay below this, no price is too high.
};

/// Divides a graph into parts, in the order in which they first run. What crosses a cut becomes an output and an input.
/// Throws Error (TooLarge) if the totals cannot be counted, or Stopped.
std::vector<GraphPart> partition(const Graph& model, const Target& target, PartSizes sizes,
                                 const std::stop_token& stop = {});

} // namespace pga
