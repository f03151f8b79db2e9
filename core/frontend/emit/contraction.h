#pragma once

#include "core/frontend/emit/blocking.h"
#include "core/frontend/emit/evaluator.h"

namespace pga::lowering {

void emitContraction(const EmitContext& context, const Layer& layer, const Tiling& tiling);

/// The context is one that prices. The tiling's blocking does not matter.
ContractionCosts costsOfContraction(const EmitContext& context, const Layer& layer, const Tiling& tiling);

} // namespace pga::lowering
