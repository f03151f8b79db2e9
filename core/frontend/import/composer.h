#pragma once

#include "core/frontend/graph/graph_builder.h"
#include "core/frontend/import/imported_graph.h"

#include <algorithm>
#include <initializer_list>
#include <stop_token>

namespace pga {

/// A GraphBuilder for importers. It adds NumPy's broadcasting, warnings, and a bound on the work that a small file
/// can cause through calls and loops.
class Composer : public GraphBuilder {
public:
    /// A node, or a number that takes the type of the nodes beside it.
    using Term = std::variant<NodeId, double>;

    Composer(const ImportOptions& options, std::stop_token stop);

    /// As beginOperator(), but only the end of a very long name is kept.
    void begin(std::string_view name, std::string_view type, std::string_view scope, std::string_view sourceLine);
    /// Counts work that may make no node. Throws Error (TooLarge) past the bounds, or Stopped.
    void spend(std::size_t steps);
    bool isPastLastOperator() const { return graph().sources.size() > m_lastOperator; }

    // A long loop is folded to three trips: the first, one that stands for all in the middle, and the last.

    bool mayFold() const { return m_longestUnrolling < m_maxNodes; }
    bool isPastLongestUnrolling() const { return std::max(mark().nodes, mark().operators) > m_longestUnrolling; }
    /// After the second of a loop's `trips`, which began at `start`: folds the loop if it is long, and says so.
    /// Then only the last trip is left to run.
    bool foldIfLong(Mark start, std::int64_t trips);

    /// Each text is kept once.
    void warn(const std::string& text);
    ImportedGraph take(std::string_view modelName) &&;

    Dims dimsOf(NodeId id) const { return graph()[id].shape.dims; }
    std::size_t rankOf(NodeId id) const { return graph()[id].shape.rank(); }
    DType typeOf(NodeId id) const { return graph()[id].shape.dtype; }
    std::int64_t elementsOf(NodeId id) const { return graph()[id].shape.elements(); }
    /// The value of every element, if the node is a Splat.
    std::optional<double> uniformValueOf(NodeId id) const;

    /// An axis below zero counts from the end.
    std::size_t axisAt(std::int64_t number, std::size_t rank) const;

    NodeId scalar(double value, DType dtype) { return splat(value, {dtype, {}}); }
    /// The sizes that both broadcast to, their last axes aligned.
    Dims commonDims(const Dims& a, const Dims& b) const;
    NodeId broadcastTo(NodeId operand, const Dims& dims);
    /// The braces fix the order in which nested calls add their nodes.
    NodeId apply(Function function, std::initializer_list<Term> terms);

    /// Undoes a reduction's loss of `axes`, by repeating the values up to `dims`.
    NodeId spread(NodeId reduced, const Dims& dims, const Axes& axes);
    NodeId mean(NodeId operand, const Axes& axes);
    NodeId sliceAlong(NodeId operand, std::size_t axis, SliceDim range);
    /// A slice of `sizes`, moved if need be to lie within the operand, as a dynamic slice is.
    NodeId clampedSlice(NodeId operand, const std::vector<double>& starts, const Dims& sizes);
    /// NumPy's moveaxis and tile.
    NodeId moveAxis(NodeId operand, std::size_t from, std::size_t to);
    NodeId tile(NodeId operand, const Dims& repeats);
    NodeId padAlong(NodeId operand, std::size_t axis, PadDim padding, double value);
    /// NumPy's take: `axis` is replaced by the axes of `indices`.
    NodeId takeAlong(NodeId array, std::size_t axis, NodeId indices);
    /// NumPy's matmul.
    NodeId matmul(NodeId lhs, NodeId rhs, DType dtype);

private:
    std::size_t m_lastOperator;
    std::size_t m_maxNodes;
    std::size_t m_longestUnrolling;
    std::size_t m_steps = 0;
    std::stop_token m_stop;
    std::vector<std::string> m_warnings;
};

/// first, first + 1, ... up to but without `last`.
Axes axesBetween(std::size_t first, std::size_t last);
/// `dims` with one more axis.
Dims withAxis(Dims dims, std::size_t axis, std::int64_t size);
/// A negative number becomes an axis that is out of every range.
Axes toAxes(const Dims& numbers);
/// "[2,3]"
std::string dimsText(const Dims& dims);

} // namespace pga
