#pragma once

#include "core/graph/ir/graph_builder.h"
#include "core/readers/import/imported_graph.h"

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

    Composer(ImportOptions options, std::stop_token stop);

    /// As beginOperator(), but only the end of a very long name is kept.
    void begin(std::string_view name, std::string_view type, std::string_view scope, std::string_view sourceLine);
    /// Counts work that may make no node. Throws Error (TooLarge) past the bounds, or Stopped.
    void spend(std::size_t steps);
    bool isPastLastOperator() const { return graph().sources.size() > m_options.lastOperator; }

    /// Warns where a file's element type is not quite what it is modelled as.
    void noteType(std::string_view name, DType modelledAs, bool hasSameSize);

    bool foldsLoops() const { return m_options.foldsLoops; }
    /// The nodes or the operators so far, whichever are more, and how many more there may be.
    std::size_t size() const { return std::max(mark().nodes, mark().operators); }
    std::size_t room() const { return m_options.maxNodes - std::min(size(), m_options.maxNodes); }
    /// Goes on with the latest operator under a position of its own.
    void beginAgain();

    /// Runs `attempt` to see what it would do, and then takes back its nodes, operators and warnings, also if it
    /// throws. Gives the number of warnings, each of which stands for something that had to be assumed.
    std::size_t tryOut(const std::function<void()>& attempt);
    /// The work of all trials so far, as spend() counts it.
    std::size_t stepsTried() const { return m_stepsTried; }
    /// Whoever keeps nodes has to forget those from the first that a trial made.
    void afterEachTrial(std::function<void(NodeId)> forgetFrom) { m_forgetters.push_back(std::move(forgetFrom)); }

    /// The user's value for this name, if there is one. The name then counts as one that the model has.
    std::optional<std::int64_t> boundValueOf(const std::string& dimension);
    void noteAssumedTrips(const std::string& dimension, std::int64_t trips);

    /// Each text is kept once.
    void warn(const std::string& text);
    ImportedGraph take(std::string_view modelName) &&;

    Dims dimsOf(NodeId id) const { return graph()[id].shape.dims; }
    std::size_t rankOf(NodeId id) const { return graph()[id].shape.rank(); }
    DType typeOf(NodeId id) const { return graph()[id].shape.dtype; }
    std::int64_t elementsOf(NodeId id) const { return graph()[id].shape.elements(); }
    /// Null if they depend on data or on weights, or are too many. The pointer stays valid.
    const Elements* knownElementsOf(NodeId id);
    NodeId constant(const std::string& name, Shape shape, Elements elements);
    /// A constant in place of a computed scalar or list of sizes; any other node as it is.
    NodeId folded(NodeId id, const std::string& name);
    /// What is added to `start` to give `end`, if that is known though they may not be. Otherwise null.
    const Elements* distanceBetween(NodeId start, NodeId end);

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
    ImportOptions m_options;
    std::size_t m_steps = 0;
    std::size_t m_stepsTried = 0;
    std::size_t* m_trialWarnings = nullptr; // Null outside a trial.
    std::vector<std::function<void(NodeId)>> m_forgetters;
    std::stop_token m_stop;
    ImportedGraph m_result; // But for its graph and its name.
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
