#pragma once

#include "core/lower/emit/tiling.h"

namespace pga::lowering {

/// The ways of laying a layer across the partitions that are worth a price. Their tiles are still to be sized.
std::vector<Tiling> rowChoicesOf(const Layer& layer);

/// Whether a layer has so few results that it may lay what it reduces across the partitions instead.
bool reducesToFew(const Layer& layer);

/// The partitions that one step of a window's position takes, with the features across them.
std::int64_t featuresOf(const Layer& layer);

/// The loop whose steps can lie above one another, where the features leave most partitions idle: the outermost
/// position of a window, or the rows of a matrix that is multiplied by small weights. None if there is no such loop.
Loop stretchLoopOf(const Layer& layer);

/// The least time that a layer takes with these rows: that of its multiplications, or of one pass over its elements.
Cycles leastTimeOf(const Layer& layer, const Tiling& tiling, const Target& target);

} // namespace pga::lowering
