#pragma once

#include "tests/validation/measurements.h"

/// From the real compiler's output to a time. The runs are other people's, and only those that are in the outside
/// material are replayed.
namespace pga::validation {

enum class Calibration : std::uint8_t {
    AsShipped,
    FamilyLeftOut, ///< Each run goes without the costs that only the traces of its own family show.
};

/// Each against its trace, from the first packet of data until the last work is complete.
Predictions predictReplays(Calibration calibration);

/// With those whose files are absent. Some state no licence, and so are not kept with the others.
std::size_t listedReplayCount();

} // namespace pga::validation
