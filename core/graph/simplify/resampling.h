#pragma once

#include "core/graph/simplify/rewriter.h"

#include <map>

namespace pga {

/// One of the elements along an axis that go into each element of a resampled array.
struct ResamplingTap {
    NodeId indices{}; ///< Invalid if each element takes the one at its own place.
    double factor = 1;
    std::vector<NodeId> shares{}; ///< Constants that vary along that axis alone. They multiply too.

    bool operator==(const ResamplingTap&) const = default;
};

/// A value that is made from one array by gathers at constant indices, constant factors and sums, each along one axis.
struct Resampling {
    NodeId source;
    std::map<std::size_t, std::vector<ResamplingTap>> taps{}; ///< By axis.
};

/// The resamplings that other work uses, and so not the steps on the way to them.
std::map<NodeId, Resampling> findResamplings(const Graph& graph);

/// With a constant matrix for each axis. The ids in `resampling` are those of the rewriter's old graph.
NodeId resamplingAsMatmuls(Rewriter& graph, const Resampling& resampling, const Dims& dims, bool lastAxisFirst);

} // namespace pga
