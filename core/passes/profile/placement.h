#pragma once

#include "core/passes/profile/allocation.h"

namespace pga {

struct Placement {
    IdVector<ResidencyId, Residency> residencies;
    /// Long-lived tensors are packed down from the top, and the others up from address 0.
    IdSet<ResidencyId> packedAtTop;
    Bytes peakSbuf{};
};

/// Walks the program, giving each tensor the first free range from its end of the memory. Where there is none it
/// evicts the run of tensors that costs least to bring back, weighed by how long they would stay away.
Placement placeTightly(const Analysis& analysis, const Target& target, const std::stop_token& stop);

} // namespace pga
