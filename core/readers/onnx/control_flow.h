#pragma once

#include "core/readers/onnx/site.h"

#include <functional>

namespace pga::onnx {

/// Imports a graph in the scope of the operation that holds it, and gives its outputs.
using RunBody = std::function<Values(const Body&, const Values& arguments)>;

/// If, Loop, Scan and SequenceMap as a straight line; nothing for any other operator.
std::optional<Values> importControlFlow(const Site& site, const RunBody& run);

} // namespace pga::onnx
