#pragma once

#include "app/cli/invocation.h"

namespace pga::cli {

/// If FILE is a device's trace, this reports what it measured, and gives true. With an `output`, it also writes the
/// timeline there.
bool reportIfMeasured(Invocation& invocation);

} // namespace pga::cli
