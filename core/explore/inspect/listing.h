#pragma once

#include "core/explore/inspect/inspection.h"

namespace pga {

/// The instructions of one operator or tensor.
struct Listing {
    std::vector<InstructionId> before{}; ///< Of the untouched module, in program order.
    std::vector<EventId> after{}; ///< After split and fuse, with the spills, in order of start.
};

Listing listingOf(const Inspection& inspection, ModelOperatorId id);
Listing listingOf(const Inspection& inspection, TensorId id);

/// "psum_i8[:64, 512:1024] = Matmult sb_i7, sb_i3[:, :64]". An access is its whole tensor, a block of rows and columns,
/// or else [offset; count*step ...], in elements.
std::string codeOf(const Module& module, InstructionId id);
/// The same, or "spill save sb_i7".
std::string codeOf(const Module& module, const Event& event);

/// "96 Matmult, 12 Load, 4 Save", the commonest first.
std::string tallyOf(const Module& module, std::span<const InstructionId> instructions);
std::string tallyOf(const Inspection& inspection, std::span<const EventId> events);

} // namespace pga
