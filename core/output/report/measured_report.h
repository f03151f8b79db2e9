#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/measured/side_by_side.h"

namespace pga {

/// "simulated", "measured" and "notes", for a feasible cell. Other programs rely on these keys.
void writeMeasuredMembers(JsonWriter& json, const Inspection& inspection, const DeviceProfile& profile);

/// The figures side by side, and then the lanes of both runs on one time axis.
std::string measuredText(const Inspection& inspection, const DeviceProfile& profile);

// The same two for a profile alone.
void writeMeasuredMember(JsonWriter& json, const DeviceProfile& profile);
std::string measuredText(const DeviceProfile& profile);

} // namespace pga
