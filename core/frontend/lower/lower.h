#pragma once

#include "core/base/ir/module.h"
#include "core/base/support/error.h"
#include "core/frontend/graph/transforms.h"

#include <stop_token>

namespace pga {

struct LowerOptions {
    std::size_t maxInstructions = maxModuleInstructions;
};

/// The refusal of a graph that is too large. It comes before any instruction is made.
class TooManyInstructions : public Error {
public:
    TooManyInstructions(const Error& error, std::optional<OperatorRange> range)
        : Error(error)
        , fitting(range)
    {
    }

    std::optional<OperatorRange> fitting; ///< A range that lowers well within the limit, if one was found.
};

/// Tiles a graph into a module, with no knowledge of the knobs or the target.
/// Nodes that no output needs are left out. Throws TooManyInstructions, another Error, or Stopped.
Module lower(const Graph& graph, const LowerOptions& options = {}, const std::stop_token& stop = {});

} // namespace pga
