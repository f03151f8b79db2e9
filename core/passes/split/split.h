#pragma once

#include "core/passes/split/splitter.h"

namespace pga {

/// What the splitter made of a tensor. Fusion folds tiles into pieces, and brings the users of pieces together.
enum class TensorRole : std::uint8_t {
    Kept, ///< Refused, or never considered.
    Tile, ///< It was in SBUF, and is its own single piece.
    SbufPiece, ///< One of several pieces of an SBUF tensor.
    HbmPiece, ///< A piece of a tensor that was in HBM.
};

struct SplitModule {
    Module module;
    IdVector<TensorId, TensorRole> roles;
    /// Not fusion's to drop as dead, such as instructions whose results nobody read even before the split.
    IdSet<InstructionId> exempt;
};

/// Carries out a plan: makes the pieces, re-points and clones accesses, and turns loads and saves into copies.
SplitModule split(const Analysis& analysis, const Plan& plan, const std::stop_token& stop = {});

} // namespace pga
