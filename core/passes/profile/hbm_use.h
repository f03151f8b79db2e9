#pragma once

#include "core/passes/profile/order.h"

namespace pga {

/// The module's inputs, constants and outputs, whole, however little of them it touches.
Bytes residentHbmOf(const Module& module);

/// The most bytes of other tensors that are in HBM at once. Each is there from its first access to its last, and so is
/// the home of one that is spilled.
Bytes peakScratchHbmOf(const Analysis& analysis, const Order& order, const Program& program);

} // namespace pga
