#pragma once

#include "core/base/ir/module.h"

namespace pga {

/// Checks what every pass takes for granted: sizes are sane, and each access stays inside its tensor and, on chip,
/// inside its partitions. Throws Error (Invalid or TooLarge) that names the instruction or tensor.
void verifyModule(const Module& module);

/// What is wrong with an access, to follow its name: "reaches element 9, but the tensor has 8". Empty if nothing is.
std::string faultOfAccess(const Module& module, const Operand& operand);

} // namespace pga
