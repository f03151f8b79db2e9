#pragma once

#include "core/explore/inspect/inspection.h"

namespace pga {

/// A box of a flame graph: a scope above its members, or an operator. Its width is its exposed time.
struct Frame {
    TreeLine line{};
    std::string label{};
    std::string shortLabel{}; ///< For a narrow box: "5" for "features.5", whose list is named right above it.
    std::size_t depth = 0;
    Cycles from{}; ///< Members lie side by side under their scope, the costliest first. This is no time of the run.
    Cycles cycles{};
    Cause cause = Cause::Matmuls; ///< What most of that goes to.
};

/// Each scope comes before its members, and the first is the whole run. A model without scopes goes by type.
struct Flame {
    explicit Flame(const Inspection& inspection);

    OperatorGrouping grouping;
    std::vector<Frame> frames;
};

} // namespace pga
