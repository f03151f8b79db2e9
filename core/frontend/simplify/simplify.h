#pragma once

#include "core/frontend/graph/graph.h"

#include <stop_token>

namespace pga {

/// Says what each operator really is: some windows are dots or reductions, and some floats are small integers.
/// The roofline is that of this graph.
Graph recognizeOperators(const Graph& graph, const std::stop_token& stop = {});

/// Breaks up the operators that no one loop nest does well.
Graph decomposeOperators(const Graph& graph, const std::stop_token& stop = {});

} // namespace pga
