#pragma once

#include "core/readers/import/imported_graph.h"
#include "core/readers/torch/syntax.h"

#include <stop_token>

namespace pga::torch {

/// Flattens the program into a graph: nested graphs are inlined, loops unrolled, and writes in place become new values.
/// Throws Error, which names the operator, or Stopped.
ImportedGraph importProgram(const Program& program, const ImportOptions& options = {},
                            const std::stop_token& stop = {});

} // namespace pga::torch
