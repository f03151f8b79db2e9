#pragma once

#include "core/lower/tile/sectioning.h"

namespace pga::lowering {

/// Declares the plan's tensors in HBM, and emits its layers and opaque operators in order. Gives the tensor of each
/// node that is stored.
IdVector<NodeId, TensorId> emitPlan(const TiledPlan& tiled, std::span<const SectionStart> sections, Emitter& emitter,
                                    Router& router);

} // namespace pga::lowering
