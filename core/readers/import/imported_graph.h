#pragma once

#include "core/graph/ir/graph_builder.h"

#include <functional>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace pga {

/// Attributes and computed sizes stop here: above every valid size, and low enough to add without overflow.
constexpr std::int64_t maxInteger = std::int64_t{1} << 57;

/// Gives `size` bytes from `offset` on, of a file that a model names. Fewer, or none, if they cannot be had.
/// A reader asks for no bytes of a file that it needs nothing of, to say that it belongs to the model.
using ReadBeside = std::function<std::string(const std::string& name, std::size_t offset, std::size_t size)>;

struct ImportOptions {
    std::map<std::string, std::int64_t> dimensions{}; ///< Values for symbolic dimensions.
    /// Nothing past this operator will be lowered, so loops need not be unrolled beyond it.
    std::size_t lastOperator = std::numeric_limits<std::size_t>::max();
    std::size_t maxNodes = GraphBuilder::maxNodes; ///< After calls are inlined and loops unrolled.
    bool foldsLoops = false; ///< Whether a few trips of a long loop stand for all that are like them.
};

struct ImportedGraph {
    Graph graph;
    std::vector<std::string> warnings{}; ///< Where the graph is not quite what the file says.
    std::string name{}; ///< What the file calls the model.
    /// The count that each loop which ends on data was given, by the dimension that sets it.
    std::map<std::string, std::int64_t> assumedTrips{};
    /// The names of ImportOptions::dimensions that meant something, beside those that the reader offers.
    std::set<std::string> otherDimensions{};
};

} // namespace pga
