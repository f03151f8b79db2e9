#pragma once

#include "core/frontend/lower/emitter.h"
#include "core/frontend/lower/layer_plan.h"

namespace pga::lowering {

/// Declares the plan's tensors in HBM, and emits its layers and opaque operators in order.
void emitPlan(const LayerPlan& plan, Emitter& emitter);

} // namespace pga::lowering
