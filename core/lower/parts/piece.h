#pragma once

#include "core/graph/ir/graph.h"

#include <map>

namespace pga::parting {

/// Outputs of which each slice makes only a share, with what combines the shares.
using Totals = std::map<NodeId, Function>;

/// Some of a model's nodes. They keep the model's SourceIds, and the graph has no sources of its own.
/// What crosses a cut is an input or an output without a name.
struct Piece {
    Graph graph{};
    Totals totals{};
    std::int64_t count = 1; ///< How often it runs in what it was cut from.
    std::int64_t slices = 1; ///< As many of those runs as are slices of one set of operators.
    Bytes crossing{}; ///< The values between it and its siblings, and those among them, that are live while it runs.
    bool isSlice = false;
    bool isJoined = false; ///< It is several repeats, which are meant to stay together.
};

/// A piece as a graph that can be lowered. Each slice reads its totals, combines its share with them, and writes them.
Graph standaloneGraphOf(const Piece& piece, const Graph& model);

/// Of the primitive and the shape. Names, the values of constants and the places of slices do not count.
std::uint64_t likenessOf(const Node& node);
/// Equal for pieces that are alike node for node.
std::uint64_t likenessOf(const Piece& piece);

} // namespace pga::parting
