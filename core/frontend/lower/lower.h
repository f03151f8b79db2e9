#pragma once

#include "core/base/ir/module.h"
#include "core/base/support/error.h"
#include "core/base/target/target.h"
#include "core/frontend/graph/graph.h"

#include <stop_token>

namespace pga {

struct LowerOptions {
    std::size_t maxInstructions = maxModuleInstructions;
};

/// The refusal of a graph that is too large. It comes before the module has taken much memory.
class TooManyInstructions : public Error {
public:
    using Error::Error;
};

/// Tiles a graph into a module, for a target but with no knowledge of the knobs.
/// Nodes that no output needs are left out. Throws TooManyInstructions, another Error, or Stopped.
Module lower(const Graph& graph, const Target& target, const LowerOptions& options = {},
             const std::stop_token& stop = {});

/// About how many instructions that would make, in a fraction of the time.
std::int64_t estimateInstructions(const Graph& graph, const Target& target, const std::stop_token& stop = {});

} // namespace pga
