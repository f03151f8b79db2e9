#pragma once

#include "core/readers/import/composer.h"

/// The backward passes that several formats have as one operator, written in the graph's primitives.
namespace pga::gradients {

/// Of `forward`, with respect to its kernel. The output's gradient slides over the input as a kernel would, with batch
/// and features exchanged.
NodeId ofKernel(Composer& graph, NodeId input, NodeId gradient, op::Convolution forward, DType dtype);

/// Of a pooling to the Maximum or Minimum, with respect to its input. Every element that ties gets the gradient.
/// Nothing if the window is dilated, or if very many windows overlap.
std::optional<NodeId> ofExtremePooling(Composer& graph, NodeId input, NodeId gradient, Function extreme,
                                       const std::vector<WindowDim>& window);

} // namespace pga::gradients
