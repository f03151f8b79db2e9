#pragma once

#include "core/base/analysis/analysis.h"
#include "core/base/target/target.h"
#include "core/passes/profile/events.h"

namespace pga {

/// Addresses for all on-chip tensors.
struct Allocation {
    IdVector<ResidencyId, Residency> residencies; ///< In order of first instruction.
    /// The earlier residencies whose addresses each one takes over.
    Lists<ResidencyId, ResidencyId> predecessors;
    Bytes peakSbuf{};
};

/// Why no allocation can exist; empty if one does.
std::string whyInfeasible(const Module& module, const Target& target);

/// For a feasible module. It first packs tightly, to spill no more than it must. It then spreads tensors over the
/// space that is left, so that a load need not wait for the buffer that was freed last.
Allocation allocate(const Analysis& analysis, const Target& target, const std::stop_token& stop);

Bytes capacityOf(Memory memory, const Target& target);
Bytes allocatedSizeOf(const Tensor& tensor, const Target& target);

/// Whether a write is a load whose source stays as it is, so that it can be repeated instead of saved.
bool isReloadable(const Analysis& analysis, OperandId write);

} // namespace pga
