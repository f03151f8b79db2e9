#pragma once

#include "core/base/support/files.h"
#include "core/explore/inspect/inspection.h"
#include "core/explore/measured/device_profile.h"

namespace pga {

/// Writes the timeline of a feasible cell in Chrome's trace event format, which Perfetto opens: a track for each
/// lane, one for the critical path, one for its model operators, and a counter of the SBUF in use. DMA has as many
/// tracks as it has transfers at once.
void writeChromeTrace(const Inspection& inspection, const TextSink& sink);

/// The same for what a device measured.
void writeChromeTrace(const DeviceProfile& profile, const TextSink& sink);

} // namespace pga
