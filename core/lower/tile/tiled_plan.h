#pragma once

#include "core/lower/emit/router.h"
#include "core/lower/emit/tiling.h"
#include "core/lower/nest/layer_plan.h"
#include "core/lower/tile/layout.h"

namespace pga::lowering {

struct TiledLayer {
    Layer layer; ///< In its chosen form, with addresses for positions.
    Tiling tiling;
};

/// A plan with every choice made.
struct TiledPlan {
    LayerPlan plan;
    IdVector<NodeId, Layout> layouts;
    IdVector<LayerId, std::vector<TiledLayer>> layers; ///< One for each of the plan's, and any remainder.
    IdVector<LayerId, Estimate> estimates; ///< Each with its remainder.
};

/// Gives each buffer its layout and each layer its tiling, so that neighbours agree where that pays.
TiledPlan tilePlan(LayerPlan plan, const Target& target, Router& router, const std::stop_token& stop);

} // namespace pga::lowering
