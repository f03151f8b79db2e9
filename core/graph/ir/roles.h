#pragma once

#include "core/graph/ir/graph.h"

namespace pga {

/// Tells a model's weights from its data. ONNX and PyTorch hold weights as constants. HLO passes them as arguments,
/// like the data, so there they go by how they are used.
class Roles {
public:
    explicit Roles(const Graph& graph);

    /// The operand of a dot or a convolution that is a matrix of weights, if one is. `graph` may be a rewriting of the
    /// one that this was made for.
    std::optional<std::size_t> weightsOf(const Graph& graph, const Node& product) const;

    /// The first axis of the first input that is data; 1 if there is none.
    std::int64_t batchOf(const Graph& graph) const;

private:
    bool m_holdsWeights = false;
};

/// A dot or a convolution.
bool isProduct(const Node& node);
/// Whether it only picks, moves or converts the elements of its first operand.
bool passesOn(const Node& node);
/// What lies beneath such nodes.
NodeId sourceOf(const Graph& graph, NodeId id);
/// Whether it is values in an MX format, times their scales: 8-bit floats, and powers of two.
bool appliesMicroscales(const Graph& graph, const Node& node);
/// The type that sets the rate of a dot or a convolution.
DType productTypeOf(const Graph& graph, const Node& product);

} // namespace pga
