#pragma once

#include "core/graph/ir/graph.h"

#include <stop_token>

namespace pga {

/// Moves slices up through their producers, so that each node computes only the elements that are read. The graph must
/// have no dead nodes, and the result has none. Throws Stopped.
Graph hoistSlices(const Graph& graph, const std::stop_token& stop = {});

} // namespace pga
