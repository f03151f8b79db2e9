#pragma once

#include "core/graph/ir/graph.h"

#include <stop_token>

namespace pga {

/// A model may work out again, on every run, much that is constant: a batch norm's factors, a table of position
/// biases, a window's mask. A compiler does that once, so such values become weights here. Matmuls stay, as does
/// whatever would grow much, would undo a quantisation, or is quicker to make than to load. Throws Stopped.
Graph foldConstants(Graph graph, const std::stop_token& stop = {});

} // namespace pga
