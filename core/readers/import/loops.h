#pragma once

#include "core/readers/import/loop_body.h"

namespace pga {

/// The rows that the trips of a loop gave for one output.
struct StackedRows {
    /// One row; or with a count, that many rows along a new first axis, for the trips of a folded stretch.
    struct Run {
        NodeId node;
        std::optional<std::int64_t> count{};
    };
    std::vector<Run> runs{};

    /// Joins them along a new axis. There must be some.
    NodeId stack(Composer& graph, std::size_t axis, bool isReversed = false) const;
    std::size_t rank(const Composer& graph) const { return graph.rankOf(runs.front().node); }
};

struct LoopResult {
    LoopState state;
    std::vector<StackedRows> outputs{}; ///< Empty if no trip ran.
};

/// Imports a loop of any format as a straight line. Where loops are folded, a long one keeps its first and last trips,
/// and a block of trips in between stands for all that are like them.
LoopResult importLoop(Composer& graph, const LoopBody& body, LoopState start);

/// What a trip of a scan takes from `array`, without that axis. With no trip, it is picked at run time.
NodeId rowFor(Composer& graph, NodeId array, std::size_t axis, std::optional<std::int64_t> trip,
              bool isReversed = false);

/// Imports with long loops folded, and once more without, if that shows that the graph would stay within the limits.
ImportedGraph foldedOnlyIfTooLong(ImportOptions options, std::size_t maxInstructions,
                                  const std::function<ImportedGraph(const ImportOptions&)>& import);

} // namespace pga
