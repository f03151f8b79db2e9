#pragma once

#include "core/explore/inspect/inspection.h"
#include "core/explore/measured/device_profile.h"

namespace pga {

/// One figure of a run, as it was simulated and as it was measured.
struct FigurePair {
    std::string name{}; ///< With its unit.
    double simulated = 0;
    double measured = 0;
    int decimals = 1;

    /// "+4.2%", or empty if nothing was measured.
    std::string errorText() const;
};

/// The time with and without the launch, the HBM traffic, and the busy time of each engine and of DMA. The inspection
/// must be feasible.
std::vector<FigurePair> figuresOf(const Inspection& inspection, const DeviceProfile& profile);

/// Says so if the profile is from another kind of core than `target`. Otherwise it is empty.
std::string otherTargetNote(const Target& target, const DeviceProfile& profile);

/// What to know before comparing them.
std::vector<std::string> notesOn(const Inspection& inspection, const DeviceProfile& profile);

} // namespace pga
