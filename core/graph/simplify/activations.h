#pragma once

#include "core/graph/ir/graph.h"

#include <stop_token>

namespace pga {

/// Finds the activations that are written out, such as a GELU from a tanh or an erf from a polynomial, and puts the
/// Scalar engine's own in their place. The graph must have no dead nodes. Throws Stopped.
Graph recogniseActivations(Graph graph, const std::stop_token& stop = {});

} // namespace pga
