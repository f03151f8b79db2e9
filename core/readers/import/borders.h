#pragma once

#include "core/readers/import/composer.h"

namespace pga {

enum class Border : std::uint8_t { Edge, Reflect, Wrap };

/// Pads with the array's own elements. `padding` has an entry for each axis, and an amount below zero cuts.
NodeId padFromWithin(Composer& graph, NodeId input, const std::vector<PadDim>& padding, Border border);

} // namespace pga
