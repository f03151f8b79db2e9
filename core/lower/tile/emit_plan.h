#pragma once

#include "core/lower/tile/tiled_plan.h"

namespace pga::lowering {

/// Declares the plan's tensors in HBM, and emits its layers and opaque operators in order. Gives the tensor of each
/// node that is stored.
IdVector<NodeId, TensorId> emitPlan(const TiledPlan& tiled, Emitter& emitter, Router& router);

} // namespace pga::lowering
