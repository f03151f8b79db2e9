#pragma once

#include "core/graph/ir/graph.h"

#include <stop_token>

namespace pga {

/// Keeps the first of the nodes that do the same to the same operands. Throws Stopped.
Graph mergeCommonSubexpressions(Graph graph, const std::stop_token& stop = {});

/// Equal for nodes that compute the same from operands of the same numbers. Names do not count.
std::vector<std::int64_t> definitionOf(Node node);

} // namespace pga
