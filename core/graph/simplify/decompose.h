#pragma once

#include "core/graph/ir/graph.h"

#include <functional>
#include <stop_token>

namespace pga {

/// About how long a small graph takes, once it is lowered as it stands.
using PriceOf = std::function<Cycles(const Graph&)>;

/// Breaks up the operators that no one loop nest does well, and where there are several ways, takes the cheapest. It
/// goes by sizes, which slicing a graph into parts changes. The matmuls that it adds are no part of the model's `macs`.
/// Throws Stopped.
Graph decomposeOperators(const Graph& graph, const PriceOf& priceOf, const std::stop_token& stop = {});

} // namespace pga
