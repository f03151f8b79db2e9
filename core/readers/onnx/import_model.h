#pragma once

#include "core/readers/import/imported_graph.h"
#include "core/readers/onnx/syntax.h"

#include <stop_token>

namespace pga::onnx {

/// Works out every shape, inlines functions and unrolls loops. Operators are numbered in the order in which they run.
/// Throws Error, or Stopped.
ImportedGraph importModel(const Model& model, const ImportOptions& options = {}, const std::stop_token& stop = {});

} // namespace pga::onnx
