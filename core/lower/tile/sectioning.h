#pragma once

#include "core/lower/tile/tiled_plan.h"

namespace pga::lowering {

/// The nodes, in ascending order, before which a section ends. Where a large model repeats itself, as a transformer
/// does layer by layer, every few repeats are a section, so that later stages work one out for all. That is done only
/// where the barriers cost next to nothing.
std::vector<NodeId> sectionStartsOf(const TiledPlan& tiled, const Target& target);

} // namespace pga::lowering
