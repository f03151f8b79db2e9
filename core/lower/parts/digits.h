#pragma once

#include "core/graph/ir/graph.h"

namespace pga::parting {

/// A factor of one axis, along which an array is sliced. The axis is `outer` × the digit's size × the rest.
/// So the batch is a digit of an axis of tokens, whether it was merged in before the sequence or after it.
struct Digit {
    std::size_t axis = 0;
    std::int64_t outer = 1;

    auto operator<=>(const Digit&) const = default;
};

/// No digit: every slice has the whole array.
using Sliced = std::optional<Digit>;

/// Where one loop of a node shows in its result and its operands. If the result has no digit, the loop is summed over.
struct Slicing {
    Sliced result{};
    std::vector<Sliced> operands{};
};

/// The slicing in which an operand, or with no index the result, has this digit of `size` steps.
/// Nothing if the node cannot run in such slices, each by itself.
std::optional<Slicing> slicingOf(const Graph& graph, const Node& node, std::optional<std::size_t> operand, Digit digit,
                                 std::int64_t size);

/// A slice takes `kept` of a digit's `size` steps.
struct SliceSize {
    std::int64_t size = 1;
    std::int64_t kept = 1;

    Shape of(Shape shape, const Sliced& digit) const
    {
        if (digit)
            shape.dims[digit->axis] = shape.dims[digit->axis] / size * kept;
        return shape;
    }
};

/// One slice of a node. Its operands are left as they were.
Node sliceOf(Node node, const Slicing& slicing, SliceSize size);

/// What combines the shares of a node that sums over the digit. Nothing for a scatter, which writes into its array.
std::optional<Function> combinerOf(const Node& node);

} // namespace pga::parting
