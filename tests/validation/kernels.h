#pragma once

#include "core/base/ir/module.h"

#include <map>

namespace pga::validation {

/// The numbers after a kernel's name in measurements.csv.
using Shape = std::vector<std::int64_t>;
using KernelTable = std::map<std::string, Module (*)(const Shape&), std::less<>>;

/// The kernels of AWS's tutorials, of Stanford's CS149 and of the hardware traces.
KernelTable tutorialKernels();
KernelTable nkiBenchKernels();
KernelTable attentionKernels();

} // namespace pga::validation
