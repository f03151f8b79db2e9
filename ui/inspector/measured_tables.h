#pragma once

#include "ui/inspector/table.h"

namespace pga {

struct DeviceProfile;

/// A run's figures against a profile's. It has no rows if either is null.
Table tableOfFigures(const Inspection* run, const DeviceProfile* profile);

/// A profile's figures alone.
Table tableOfFigures(const DeviceProfile& profile);

} // namespace pga
