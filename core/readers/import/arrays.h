#pragma once

#include "core/readers/import/composer.h"

/// NumPy's functions on whole arrays, written in the graph's primitives.
namespace pga {

/// Joins tensors of one shape along a new axis.
NodeId stack(Composer& graph, std::vector<NodeId> parts, std::size_t axis);
/// The part at `position` along `axis`, without that axis.
NodeId unstack(Composer& graph, NodeId whole, std::size_t axis, std::int64_t position);
NodeId scaled(Composer& graph, NodeId input, double factor);

/// Leaves out the empty parts, since an empty cache is often exported with sizes that match nothing. An axis below zero
/// counts from the end.
NodeId concatenateNonEmpty(Composer& graph, const std::vector<NodeId>& parts, std::int64_t axis);

/// Compares each column of the last two axes of `dims`, less `diagonal`, with its row.
NodeId diagonalMask(Composer& graph, const Dims& dims, Function comparison, Composer::Term diagonal);
/// Zeros below the diagonal if `isUpper`, and else above it.
NodeId triangleOf(Composer& graph, NodeId input, bool isUpper, Composer::Term diagonal);

struct Accumulation {
    Function combiner = Function::Add; ///< Or Multiply.
    std::size_t axis = 0;
    bool isExclusive = false; ///< An element is no part of its own total.
    bool isReversed = false;
};

NodeId runningTotals(Composer& graph, NodeId input, const Accumulation& how);

} // namespace pga
