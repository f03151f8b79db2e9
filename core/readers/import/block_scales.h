#pragma once

#include "core/readers/import/composer.h"

namespace pga {

/// `values` in bfloat16, times a scale for each block of them.
NodeId timesBlockScales(Composer& graph, NodeId values, NodeId scales);

} // namespace pga
