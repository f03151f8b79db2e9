#pragma once

#include "core/readers/hlo/syntax.h"
#include "core/readers/import/imported_graph.h"

#include <stop_token>

namespace pga::hlo {

/// Flattens the entry computation into a graph: calls and fusions are inlined, loops unrolled, tuples taken apart.
/// Throws Error, which names the instruction, or Stopped.
ImportedGraph importProgram(const Program& program, const ImportOptions& options = {},
                            const std::stop_token& stop = {});

} // namespace pga::hlo
