#pragma once

#include "core/passes/profile/scheduler.h"

namespace pga {

/// Appends the schedule of a section to that of the sections before it, which is empty at first. `wholeTensors` are the
/// section's, as CutOut has them. Each engine waits for the barrier that ended the last one.
void append(Scheduled& whole, const Scheduled& section, const IdVector<TensorId, TensorId>& wholeTensors);

} // namespace pga
