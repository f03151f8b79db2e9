#pragma once

#include "core/passes/profile/placement.h"

namespace pga {

/// Moves residencies to addresses that were freed longer ago, where that disturbs no other. It adds no spill.
/// Returns, for each residency, the earlier ones whose addresses it takes over.
Lists<ResidencyId, ResidencyId> spread(const Module& module, Placement& placement, const Target& target,
                                       const std::stop_token& stop);

} // namespace pga
