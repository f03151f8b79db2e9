#pragma once

#include "core/base/ir/operation.h"

namespace pga {

/// A bit for each of the Scalar engine's tables. The engine holds one at a time, with a few functions in it.
using TableSet = std::uint32_t;
constexpr TableSet everyTable = ~TableSet();

/// The tables that an operation can run with. Copies, ReLU and the like are in every one.
TableSet tablesFor(const Operation& operation);

} // namespace pga
