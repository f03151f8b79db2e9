#pragma once

#include "core/graph/ir/graph.h"

namespace pga::torch {

/// A PyTorch program works out again, on every run, much that depends on weights alone: a batch norm's factors, a table
/// of position biases, a window's mask. A compiler does that once, so such values become weights here. Matmuls stay, as
/// does whatever would grow much or undo a quantisation.
void foldWeights(Graph& graph);

} // namespace pga::torch
