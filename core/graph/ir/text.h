#pragma once

#include "core/graph/ir/graph.h"

#include <string_view>

// A graph as text, with a line for each node and each output, so that a pass can be shown by a few lines before and
// after:
//
//     x = parameter -> float32[8,4]
//     w = weights -> float32[4,2]
//     y = dot x w lhs_contracting=1 rhs_contracting=0 -> float32[8,2]
//     z = slice y dims=7:8:1,0:2:1 -> float32[1,2]
//     output z
//
// A node is called after its operator, and further ones of that name get "'1", "'2" and so on. Fields that have their
// default value are left out.
namespace pga {

std::string graphText(const Graph& graph);

/// Each line is an operator of its own. Shapes are taken as they are stated. Throws Error (Malformed), with the line.
Graph parseGraphText(std::string_view text);

} // namespace pga
