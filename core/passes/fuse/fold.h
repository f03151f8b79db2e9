#pragma once

#include "core/machine/target/target.h"
#include "core/passes/fuse/dead_code.h"

namespace pga {

/// Makes consumers read from pieces and producers write into them, wherever a whole tile can go that way and each
/// instruction still fits SBUF. It adds the copies that this saves to `dropped`. It changes operands, so `analysis` is
/// out of date afterwards.
void foldCopies(SplitModule& split, const Analysis& analysis, const Target& target, IdSet<InstructionId>& dropped,
                const std::stop_token& stop);

} // namespace pga
