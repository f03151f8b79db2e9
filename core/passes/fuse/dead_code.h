#pragma once

#include "core/passes/split/split.h"

namespace pga {

/// Instructions whose results reach no output, other than those in `exempt` and what they need.
IdSet<InstructionId> findDeadInstructions(const Analysis& analysis, const IdSet<InstructionId>& exempt);

/// Removes instructions, and the internal tensors that lose their last access. `before` is of the module as split.
void dropInstructions(SplitModule& split, const Accesses& before, const IdSet<InstructionId>& dropped);

} // namespace pga
