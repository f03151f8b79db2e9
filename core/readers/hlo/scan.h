#pragma once

#include "core/readers/hlo/site.h"

namespace pga::hlo {

/// The operands are arrays and then the state. The body takes a row of each array and the state, and gives rows and the
/// next state. `begin` makes the scan the current operator.
Value importScan(const Site& site, const std::function<void()>& begin,
                 const std::function<Value(std::span<const Value>)>& runBody);

} // namespace pga::hlo
