#pragma once

#include "core/graph/ir/graph.h"

#include <stop_token>

namespace pga {

/// The one pipeline of graph passes, which runs after every reader and before casts, parts and the lowering. It removes
/// what no output needs, and says what each operator really is: some windows are dots or reductions, and some floats
/// are small integers. `macs`, the roofline and every score count the work of this graph. Throws Stopped.
Graph simplify(Graph graph, const std::stop_token& stop = {});

} // namespace pga
