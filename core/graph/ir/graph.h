#pragma once

#include "core/base/support/ids.h"
#include "core/graph/ir/function.h"
#include "core/graph/ir/shape.h"

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace pga {

using NodeId = Id<struct NodeTag>;
/// A position in the model's own order of operators, which is what `--ops` counts.
using SourceId = Id<struct SourceTag>;

/// An array's elements, in row-major order.
using Elements = std::vector<double>;

/// One spatial dimension of a convolution or a pooling window. Padding may be negative.
struct WindowDim {
    std::int64_t size = 1;
    std::int64_t stride = 1;
    std::int64_t padLow = 0;
    std::int64_t padHigh = 0;
    std::int64_t inputDilation = 1;
    std::int64_t windowDilation = 1;

    bool operator==(const WindowDim&) const = default;
};

struct SliceDim {
    std::int64_t start = 0;
    std::int64_t limit = 0;
    std::int64_t stride = 1;
};

/// `low` and `high` may be negative.
struct PadDim {
    std::int64_t low = 0;
    std::int64_t high = 0;
    std::int64_t interior = 0;
};

/// The primitives. Unless a comment says otherwise, operands and fields mean what they do in XLA's HLO.
namespace op {

struct Parameter {
    std::string name;
    bool isDonated = false; ///< The caller does not need it afterwards, so an output may take its place.
    bool isFromACut = false; ///< Another part of the model makes it, in whatever layout suits.
};
/// A constant that is stored.
struct Weights {
    std::string name;
    std::shared_ptr<const Elements> elements{}; ///< Null unless they are few, and the file gives them.
};
/// A constant with the same value everywhere. It takes no memory.
struct Splat {
    double value = 0;
};
struct Iota {
    std::size_t axis = 0;
};
struct Random { };
struct Elementwise {
    Function function = Function::Add;
};
struct Convert { };
struct Broadcast {
    Axes axes; ///< The result's axis for each of the operand's.
};
struct Reshape { };
struct Transpose {
    Axes permutation; ///< The operand's axis for each of the result's.
};
struct Slice {
    std::vector<SliceDim> dims;
};
struct Reverse {
    Axes axes;
};
/// Any elements that lie evenly in the operand's row-major order, as with PyTorch's as_strided. They may overlap. Only
/// decomposeOperators makes one.
struct Strided {
    std::int64_t offset = 0;
    Dims steps{}; ///< For each axis of the result.
};
/// Operands: the array, and a scalar to pad with.
struct Pad {
    std::vector<PadDim> dims;
};
struct Concatenate {
    std::size_t axis = 0;
};
/// The result's axes are the batch axes, the other axes of lhs, and then those of rhs.
struct Dot {
    Axes lhsBatch{};
    Axes rhsBatch{};
    Axes lhsContracting{};
    Axes rhsContracting{};
};
/// Operands: input, kernel.
struct Convolution {
    Axes inputAxes{}; ///< Where the batch, the features and then each spatial dimension are.
    Axes kernelAxes{}; ///< Where the output features, the input features and then each spatial dimension are.
    Axes outputAxes{}; ///< As inputAxes.
    std::vector<WindowDim> window{};
    std::int64_t featureGroups = 1;
    std::int64_t batchGroups = 1;

    std::int64_t groups() const { return featureGroups * batchGroups; }
};
/// It starts from the combiner's identity, so there is no initial value.
struct Reduce {
    Function combiner = Function::Add;
    Axes axes{};
};
/// One window dimension for each axis. It starts from, and pads with, the combiner's identity.
struct ReduceWindow {
    Function combiner = Function::Add;
    std::vector<WindowDim> window{};
};
/// How a gather's result, or a scatter's updates, relate to the array and the indices.
struct Indexing {
    Axes windowAxes{}; ///< offset_dims, update_window_dims
    Axes collapsedAxes{}; ///< collapsed_slice_dims, inserted_window_dims; and the array's batching dims
    Axes indexedAxes{}; ///< start_index_map, scatter_dims_to_operand_dims
    std::size_t indexVectorAxis = 0; ///< May be the rank of the indices.
};
/// Operands: array, indices.
struct Gather {
    Indexing indexing{};
    Dims sliceSizes{};
};
/// Operands: array, indices, updates. Without a combiner, updates replace.
struct Scatter {
    Indexing indexing{};
    std::optional<Function> combiner{};
};
/// Operands: the array, then its start indices (a scalar for each axis, or one vector).
struct DynamicSlice { };
/// Operands: the array, the update, then the start indices.
struct DynamicUpdateSlice { };
/// An operator of which only the shapes are known. The node is its first result.
struct Opaque {
    /// BIR's kind (AllReduce, AllGather, ReduceScatter, AllToAll, Permute) if it is a collective.
    std::string collective{};
    std::size_t resultCount = 1;
};
/// A further result of the Opaque node that is its operand. These follow that node directly, in order.
struct ExtraResult { };
/// Its operand, as a value that equals no other. A model that recomputes to save memory puts one before the second
/// computation. None is left in a simplified graph.
struct Barrier { };

} // namespace op

using Primitive =
    std::variant<op::Parameter, op::Weights, op::Splat, op::Iota, op::Random, op::Elementwise, op::Convert,
                 op::Broadcast, op::Reshape, op::Transpose, op::Slice, op::Reverse, op::Pad, op::Concatenate, op::Dot,
                 op::Convolution, op::Reduce, op::ReduceWindow, op::Gather, op::Scatter, op::DynamicSlice,
                 op::DynamicUpdateSlice, op::Opaque, op::ExtraResult, op::Barrier, op::Strided>;

struct Node {
    Primitive primitive;
    Shape shape;
    std::vector<NodeId> operands{};
    SourceId source{};

    template <typename Kind>
    bool is() const
    {
        return std::holds_alternative<Kind>(primitive);
    }
    /// Null if the node is of another kind.
    template <typename Kind>
    const Kind* as() const
    {
        return std::get_if<Kind>(&primitive);
    }
};

/// An operator of the user's model. It may have become any number of nodes.
struct SourceOperator {
    std::string name; ///< "conv2_block1/conv"
    std::string type; ///< "convolution", "Softmax"
    std::string scope{}; ///< As in ModelOperator, like the next.
    std::string sourceLine{};
    std::int64_t repeats = 1; ///< In a long loop, one trip stands for many. Such a graph can only be taken by parts.
    std::vector<std::string> mergedNames{}; ///< The operators whose work a rewrite has given to this one.
};

struct GraphOutput {
    std::string name;
    NodeId node;
    bool isForACut = false; ///< Only other parts of the model read it, in whatever layout suits.
};

/// A model as a flat list of primitives with static shapes. Make one with GraphBuilder, which checks it.
struct Graph {
    IdVector<NodeId, Node> nodes; ///< Operands come before their users.
    IdVector<SourceId, SourceOperator> sources;
    std::vector<GraphOutput> outputs;

    const Node& operator[](NodeId id) const { return nodes[id]; }
    const Shape& operandShape(const Node& node, std::size_t index) const { return nodes[node.operands[index]].shape; }
};

/// All of `dims`, but for `range` along `axis`.
std::vector<SliceDim> rangesAlong(const Dims& dims, std::size_t axis, SliceDim range);

/// The most elementwise steps, in a mask or the like, that are repeated rather than stored.
constexpr std::int64_t maxRepeatedSteps = 8;

/// Whether each element of a node follows from those of its operands at the same place.
bool isPointwise(const Node& node);
/// Whether a node only picks and rearranges the elements of its operand.
bool isView(const Node& node);

/// The value that a combiner leaves others unchanged with.
double identityOf(Function combiner, DType dtype);

inline bool computes(const Node& node, Function function)
{
    return node.is<op::Elementwise>() && node.as<op::Elementwise>()->function == function;
}

/// The nodes that some output needs.
IdVector<NodeId, bool> findLive(const Graph& graph);

/// For each node, how often it is an operand of one of those, or an output.
IdVector<NodeId, std::int64_t> countUses(const Graph& graph);

/// The multiply-accumulates of a dot or a convolution; 0 for any other node. Padding counts, and the holes of an input
/// dilation do not.
std::int64_t macsOf(const Graph& graph, const Node& node);
/// Each operator counts as often as it repeats.
std::int64_t macsOf(const Graph& graph);

/// Whether some operator stands for several trips of a loop.
bool isFolded(const Graph& graph);

/// Throws Error (TooLarge) if the node's value is too large to be a tensor.
void requireTensorWithinLimit(const Graph& graph, const Node& node);

/// Whether a convolution has a large window and few positions, as the gradient of a kernel does.
bool isMostlyWindow(const Node& convolution);

/// The first tap that does not fall into a hole of the input's dilation, with the window at `position`.
std::optional<std::int64_t> firstTapOf(const WindowDim& window, std::int64_t position);

/// How many positions a window takes along an axis of `size` elements.
std::int64_t windowPositions(std::int64_t size, const WindowDim& window);

} // namespace pga
