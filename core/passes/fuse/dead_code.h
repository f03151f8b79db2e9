#pragma once

#include "core/passes/split/split.h"

namespace pga {

/// Instructions whose results reach no output, other than those in `exempt` and what they need.
IdSet<InstructionId> findDeadInstructions(const Analysis& analysis, const IdSet<InstructionId>& exempt);

void dropInstructions(SplitModule& split, const IdSet<InstructionId>& dropped);

/// Removes the internal tensors that have lost their last access. `before` is of the module as split.
/// Returns what each tensor that is left was there.
IdVector<TensorId, TensorId> dropIdleTensors(SplitModule& split, const Accesses& before);

} // namespace pga
