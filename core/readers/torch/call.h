#pragma once

#include "core/readers/import/arrays.h"
#include "core/readers/import/composer.h"
#include "core/readers/torch/dimensions.h"

#include <span>

namespace pga::torch {

using Nodes = std::vector<NodeId>;

/// One operator, at one of the places where it runs. What it lacks is refused with an Error.
/// The file leaves out an argument that has its default value, so each reader of one is told that value.
struct Call {
    /// An argument, with its tensors read. A None among those is invalid.
    struct Given {
        const Argument& stated;
        Nodes tensors{};
        std::vector<bool> areComplex{}; ///< For each tensor that the file names.
    };

    Composer& graph;
    Symbols& symbols;
    std::string_view type; ///< "add", also for add_ and add.Tensor.
    std::vector<Given> arguments{};
    std::vector<Shape> results{}; ///< As the file states them. One that is None has no elements.
    const TensorType* inputType = nullptr; ///< Null if the first argument is no tensor.
    bool givesComplex = false;

    /// Null if absent.
    const Given* given(std::string_view name) const;
    /// Whether it is given, and is neither None nor an empty list.
    bool has(std::string_view name) const;
    /// The first argument, whatever it is called.
    NodeId input() const;
    NodeId tensor(std::string_view name) const;
    /// Invalid if absent.
    NodeId optional(std::string_view name) const;
    Nodes tensors(std::string_view name) const;
    /// The tensors of all arguments.
    Nodes allTensors() const;
    /// A tensor or a number, as a tensor of `dtype`.
    NodeId operand(std::string_view name, DType dtype) const;
    /// The argument at `position`, for a matmul. Under autocast the file states a narrower result than operands, and
    /// the cast is implied.
    NodeId factor(std::size_t position) const;

    std::vector<double> numbers(std::string_view name) const;
    double number(std::string_view name, double absent) const;
    Dims integers(std::string_view name) const;
    std::int64_t integer(std::string_view name, std::int64_t absent) const;
    bool flag(std::string_view name, bool absent = false) const { return integer(name, absent ? 1 : 0) != 0; }
    /// One number stands for all `count` of them.
    Dims list(std::string_view name, std::size_t count, std::int64_t absent) const;
    std::string_view text(std::string_view name, std::string_view absent = {}) const;

    Dims dims() const { return graph.dimsOf(input()); }
    std::size_t rank() const { return graph.rankOf(input()); }
    /// Those of the first result.
    const Shape& shape() const { return results.front(); }
    DType dtype() const { return shape().dtype; }
    /// The input, in the result's type.
    NodeId cast() const { return graph.convert(input(), dtype()); }

    /// These two are axes of the input. Without the argument, `axes` gives all.
    std::size_t axis(std::string_view name = "dim", std::int64_t absent = 0) const
    {
        return graph.axisAt(integer(name, absent), rank());
    }
    Axes axes(std::string_view name = "dim") const;
};

/// Writes an operator in the graph's primitives. A result is then cast to its stated type and given its stated sizes,
/// so axes of size 1 need no care. Those that it leaves out are approximated.
struct Importer {
    std::string_view types; ///< With blanks between them.
    std::variant<NodeId (*)(const Call&), Nodes (*)(const Call&)> import;

    Nodes run(const Call& call) const;
};

std::span<const Importer> attentionOperators();
std::span<const Importer> backwardOperators();
/// These take complex factors too.
std::span<const Importer> chainOperators();
std::span<const Importer> elementwiseOperators();
std::span<const Importer> indexingOperators();
std::span<const Importer> matrixOperators();
std::span<const Importer> movementOperators();
std::span<const Importer> quantizedOperators();
std::span<const Importer> recurrentOperators();
std::span<const Importer> reductionOperators();
std::span<const Importer> sourceOperators();
/// Those whose results share the storage of their input.
std::span<const Importer> viewOperators();
std::span<const Importer> windowOperators();

/// Whether `type` is among `types`, which have blanks between them.
bool isAmong(std::string_view type, std::string_view types);

/// The slice or the one position that the arguments `dim`, `start`, `end`, `step`, `length` and `index` name.
NodeId sliceOf(const Call& call);
NodeId diagonalOf(const Call& call);
/// What the arguments `weight`, `stride`, `padding`, `dilation` and `groups` state.
op::Convolution convolutionOf(const Call& call);
/// A pooling's window, with an entry for each axis of `dims`, and with the padding that gives `pooled`.
std::vector<WindowDim> poolingWindow(const Call& call, const Dims& dims, const Dims& pooled);
/// Where the sizes do not divide, PyTorch's windows differ by one element. These are all alike.
std::vector<WindowDim> adaptiveWindow(const Dims& dims, const Dims& pooled);
/// The `sums` of windows over an input of `dims`, divided as an average pooling divides them.
NodeId averaged(const Call& call, NodeId sums, const Dims& dims, const std::vector<WindowDim>& window);
/// input × weightᵀ + bias, which may be invalid.
NodeId linearLayer(Composer& graph, NodeId input, NodeId weight, NodeId bias, DType dtype);
Axes normalizedAxes(const Call& call);
/// `dims` as [batch, groups, channels of a group, the rest].
Dims channelGroups(const Call& call, const Dims& dims);

} // namespace pga::torch
