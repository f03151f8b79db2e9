#pragma once

#include "core/passes/profile/spilling.h"

namespace pga {

/// Cuts each stay of a tensor that is spilled from SBUF down to the columns that are used during it. A layer that goes
/// round many pieces a tile at a time then has room for many tiles, where it had room for few pieces.
void narrowStays(Residencies& residencies, const Analysis& analysis, const Order& order, const Target& target);

} // namespace pga
