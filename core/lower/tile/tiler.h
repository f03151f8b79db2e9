#pragma once

#include "core/lower/emit/tiling.h"

namespace pga::lowering {

/// Sizes the tiles of a layer whose rows are chosen, in each way that is worth a price. There may be none.
std::vector<Tiling> sizedTilings(const Layer& layer, const Tiling& choice, const Target& target);

} // namespace pga::lowering
