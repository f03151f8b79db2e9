#pragma once

#include "core/base/ir/module.h"
#include "core/base/support/error.h"
#include "core/graph/ir/graph.h"
#include "core/machine/target/target.h"

#include <stop_token>

namespace pga {

struct LowerOptions {
    std::size_t maxInstructions = maxModuleInstructions;
    std::int64_t items = 1; ///< For ModuleTables::items.
};

/// The refusal of a graph that is too large. It comes before the module has taken much memory.
class TooManyInstructions : public Error {
public:
    using Error::Error;
};

/// Tiles a simplified graph into a module, for a target but with no knowledge of the knobs.
/// Throws TooManyInstructions, another Error, or Stopped.
Module lower(const Graph& graph, const Target& target, const LowerOptions& options = {},
             const std::stop_token& stop = {});

/// The lowering's first step: decomposeOperators, with the target's prices.
Graph decomposedFor(const Graph& graph, const Target& target, const std::stop_token& stop = {});

struct LoweringEstimate {
    std::int64_t instructions = 0;
    Cycles time{}; ///< The prices of its layers, one after another. It compares graphs, and is no score.
    Cycles baselineTime{}; ///< The same if nothing is split.
    Bytes largestTile{}; ///< In each partition.
    Bytes crowdedBytes{}; ///< What SBUF could not hold of each value between layers, were it all live at once.
};

/// About what that would make, in a fraction of the time and however large it is.
LoweringEstimate estimateLowering(const Graph& graph, const Target& target, const std::stop_token& stop = {});

} // namespace pga
