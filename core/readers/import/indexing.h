#pragma once

#include "core/readers/import/composer.h"

/// Gathers and scatters in which each index picks one element along `axis`, and its own place gives the other
/// coordinates.
namespace pga {

NodeId gatherElements(Composer& graph, NodeId array, std::size_t axis, NodeId indices);
/// Without a combiner, updates replace.
NodeId scatterElements(Composer& graph, NodeId array, std::size_t axis, NodeId indices, NodeId updates,
                       std::optional<Function> combiner);

} // namespace pga
