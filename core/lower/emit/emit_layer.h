#pragma once

#include "core/lower/emit/evaluator.h"

namespace pga::lowering {

void emitLayer(const EmitContext& context, const Layer& layer, const Tiling& tiling);

/// How long a layer is likely to take. A contraction's tiling gets the blocking with which it is quickest.
/// The context is one that prices. Tilings whose tiles would not fit on chip come after all others.
Estimate priceLayer(const EmitContext& context, const Layer& layer, Tiling& tiling);

} // namespace pga::lowering
