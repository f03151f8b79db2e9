#pragma once

#include "core/readers/stablehlo/syntax.h"

#include <stop_token>

namespace pga::stablehlo {

/// The function called `name`; without a name, `main`, or else the first public one. Throws Error.
const Operation& entryFunction(const Module& module, std::string_view name);

/// The same program in HLO, with `entry`'s arguments of these types. Throws Error or Stopped.
hlo::Program translate(const Module& module, const Operation& entry, const std::vector<Type>& argumentTypes,
                       const std::stop_token& stop = {});

} // namespace pga::stablehlo
