#pragma once

#include "core/readers/import/complex_parts.h"

namespace pga {

/// NumPy's. `path` names two factors at a time, by their places among those that are left; their product goes last.
/// Without one they are taken from the left.
NodeId einsum(Composer& graph, std::string equation, const std::vector<NodeId>& factors, const Dims& path = {});
Complex complexEinsum(Composer& graph, std::string equation, const std::vector<Complex>& factors, const Dims& path);

} // namespace pga
