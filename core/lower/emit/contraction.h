#pragma once

#include "core/lower/emit/blocking.h"
#include "core/lower/emit/evaluator.h"

namespace pga::lowering {

void emitContraction(const EmitContext& context, const Layer& layer, const Tiling& tiling);

/// The context is one that prices. The tiling's blocking does not matter.
ContractionCosts costsOfContraction(const EmitContext& context, const Layer& layer, const Tiling& tiling);

} // namespace pga::lowering
