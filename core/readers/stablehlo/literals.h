#pragma once

#include "core/readers/hlo/syntax.h"

namespace pga::stablehlo {

/// Gives a constant whose type is set the value that all its elements share, or the elements if they may be sizes.
/// `literal` is `dense<...>`; any other form stands for weights.
void readLiteral(std::string_view literal, hlo::Instruction& constant);

} // namespace pga::stablehlo
