#pragma once

#include "core/frontend/graph/graph.h"

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace pga {

/// Gives `size` bytes from `offset` on, of a file that a model names. Fewer, or none, if they cannot be had.
using ReadBeside = std::function<std::string(const std::string& name, std::size_t offset, std::size_t size)>;

struct ImportOptions {
    std::map<std::string, std::int64_t> dimensions{}; ///< Values for symbolic dimensions.
    /// Nothing past this operator will be lowered, so loops need not be unrolled beyond it.
    std::size_t lastOperator = std::numeric_limits<std::size_t>::max();
    std::size_t maxNodes = 500'000; ///< After calls are inlined and loops unrolled.
    /// A loop is folded if unrolling it would take the graph past so many nodes or operators.
    std::size_t longestUnrolling = std::numeric_limits<std::size_t>::max();
};

struct ImportedGraph {
    Graph graph;
    std::vector<std::string> warnings{}; ///< Where the graph is not quite what the file says.
    std::string name{}; ///< What the file calls the model.
};

} // namespace pga
