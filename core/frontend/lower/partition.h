#pragma once

#include "core/frontend/lower/layer_plan.h"

namespace pga::lowering {

/// The loop that walks the rows of an access's buffer; None if no loop does, or the buffer is merely row-major.
Loop rowLoopOf(const LayerPlan& plan, const Term& access);

/// Picks the loop of a layer's result that lies across the partitions, for the least idle partitions and the fewest
/// transposes. It may split a loop to get a good one. `wantedRow` is the loop that the layer's readers would like.
Loop choosePartition(const LayerPlan& plan, Layer& layer, Loop wantedRow, bool storeHasLayout);

/// The same among the summed loops, for the operands of a contraction, or of a reduction with next to no result.
Loop chooseSummedPartition(const LayerPlan& plan, const Layer& layer);

/// The loops along which a term reduces, and which the result or another reduction walks too, as in a softmax.
LoopSet sharedRowLoops(const Layer& layer);

/// The loops on which the indices of an indirect access depend.
LoopSet indexLoopsOf(const Layer& layer, const Term& access);

} // namespace pga::lowering
