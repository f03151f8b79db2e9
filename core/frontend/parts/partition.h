#pragma once

#include "core/base/target/target.h"
#include "core/frontend/graph/graph.h"

#include <stop_token>

namespace pga {

/// The part that stands for all those like it.
struct GraphPart {
    Graph graph;
    std::string name; ///< From the model's names for its first occurrence. No two parts have the same.
    std::int64_t repeats = 1;
    bool isSlice = false; ///< Its operators are cut along an axis, and `repeats` counts the slices too.
};

/// In instructions, as the lowering estimates them. They are aims: a part that cannot be divided is left larger.
struct PartSizes {
    std::int64_t each = 0;
    std::int64_t together = 0; ///< Of the distinct parts. While they have more, `each` is halved.
};

/// Divides a graph into parts, in the order in which they first run. What crosses a cut becomes an output and an input.
/// Throws Error (TooLarge) if the totals cannot be counted, or Stopped.
std::vector<GraphPart> partition(const Graph& model, const Target& target, PartSizes sizes,
                                 const std::stop_token& stop = {});

} // namespace pga
