#pragma once

#include "core/base/support/error.h"
#include "core/graph/ir/constant_folder.h"
#include "core/graph/ir/graph.h"

namespace pga {

/// Appends nodes to a new graph, and works out their shapes. Whatever makes no sense is refused with an Error
/// (Invalid, TooLarge or Unsupported) whose place is the current operator, so later stages can trust the graph.
class GraphBuilder {
public:
    static constexpr std::size_t maxNodes = 1'000'000;

    explicit GraphBuilder(std::size_t mostNodes = maxNodes)
        : m_mostNodes(mostNodes)
    {
    }

    /// Nodes added from now on come from this operator. Call it in the model's order, and before the first node.
    SourceId beginOperator(std::string name, std::string type, std::string scope = {}, std::string sourceLine = {});
    /// Empty before the first.
    std::string operatorName() const { return m_source.valid() ? m_graph.sources[m_source].name : std::string(); }
    void resumeOperator(SourceId id) { m_source = id; }
    /// Starts with the operators of another graph.
    void takeOperators(IdVector<SourceId, SourceOperator> sources) { m_graph.sources = std::move(sources); }
    /// The operators from `first` on stand for so many trips of a loop.
    void repeatOperators(SourceId first, std::int64_t trips);

    /// How far the graph has come.
    struct Mark {
        std::size_t nodes = 0;
        std::size_t operators = 0;
        std::size_t outputs = 0;
    };
    Mark mark() const { return {m_graph.nodes.size(), m_graph.sources.size(), m_graph.outputs.size()}; }
    /// Forgets all that came after.
    void rollBack(Mark mark);

    NodeId parameter(std::string name, Shape shape);
    NodeId weights(std::string name, Shape shape, std::shared_ptr<const Elements> elements = {});
    NodeId splat(double value, Shape shape);
    NodeId iota(Shape shape, std::size_t axis);
    NodeId random(Shape shape);

    /// Operands have equal sizes, or are scalars. Comparisons give Bool, and the rest the type of their values.
    NodeId elementwise(Function function, std::vector<NodeId> operands);
    NodeId convert(NodeId operand, DType dtype);
    NodeId barrier(NodeId operand);

    /// `axes` has the result's axis for each of the operand's, in any order. An axis of size 1 may grow.
    NodeId broadcast(NodeId operand, Dims dims, Axes axes);
    NodeId reshape(NodeId operand, Dims dims);
    NodeId transpose(NodeId operand, Axes permutation);
    NodeId slice(NodeId operand, std::vector<SliceDim> dims);
    NodeId reverse(NodeId operand, Axes axes);
    NodeId strided(NodeId operand, Dims dims, op::Strided view);
    NodeId pad(NodeId operand, NodeId value, std::vector<PadDim> dims);
    NodeId concatenate(std::vector<NodeId> operands, std::size_t axis);

    NodeId dot(NodeId lhs, NodeId rhs, op::Dot dot, DType dtype);
    NodeId convolution(NodeId input, NodeId kernel, op::Convolution convolution, DType dtype);
    NodeId reduce(NodeId operand, Function combiner, Axes axes);
    NodeId reduceWindow(NodeId operand, Function combiner, std::vector<WindowDim> window);

    NodeId gather(NodeId array, NodeId indices, op::Gather gather);
    NodeId scatter(NodeId array, NodeId indices, NodeId updates, op::Scatter scatter);
    NodeId dynamicSlice(NodeId array, const std::vector<NodeId>& starts, Dims sizes);
    NodeId dynamicUpdateSlice(NodeId array, NodeId update, const std::vector<NodeId>& starts);

    /// These give one node for each result. `kind` is BIR's: see op::Opaque.
    std::vector<NodeId> collective(std::string kind, std::vector<NodeId> operands, std::vector<Shape> results);
    std::vector<NodeId> opaque(std::vector<NodeId> operands, std::vector<Shape> results);

    /// A node of another graph, with operands of the same sizes in this one. Nothing is checked again.
    NodeId copy(Node node) { return add(std::move(node.primitive), std::move(node.shape), std::move(node.operands)); }
    /// Weights that are donated are an input after all.
    void donate(NodeId parameter);

    /// Names need not be unique, here or elsewhere.
    void addOutput(std::string name, NodeId node, bool isForACut = false);

    /// A copy, since adding a node moves the others.
    Shape shapeOf(NodeId id) const { return m_graph[id].shape; }
    const Graph& graph() const { return m_graph; }

    /// See ConstantFolder.
    bool isConstant(NodeId id) const { return m_constants.isConstant(m_graph, id); }
    std::optional<double> uniformValueOf(NodeId id) const { return m_constants.uniformValueOf(m_graph, id); }
    const Elements* knownElementsOf(NodeId id, const ConstantFolder::Spend& spend = {}) const
    {
        return m_constants.knownElementsOf(m_graph, id, spend);
    }

    Graph finish() && { return std::move(m_graph); }

    /// Refuses sizes that are negative or overflow. Every node's shape passes through it.
    void checkShape(const Shape& shape) const;
    [[noreturn]] void refuse(const std::string& cause, ErrorKind kind = ErrorKind::Invalid) const;
    void require(bool condition, std::string_view cause) const;

private:
    NodeId add(Primitive primitive, Shape shape, std::vector<NodeId> operands = {});
    /// They are distinct, and below `rank`.
    void checkAxes(const Axes& axes, std::size_t rank, std::string_view what) const;
    void checkPermutation(const Axes& axes, std::size_t rank, std::string_view what) const;
    void checkStarts(const std::vector<NodeId>& starts, std::size_t rank) const;
    std::int64_t checkedPositions(std::int64_t size, const WindowDim& window) const;
    /// The shape of a gather's result or of a scatter's updates.
    Dims indexedDims(const Shape& array, const Shape& indices, const op::Indexing& indexing, const Dims& window) const;

    std::size_t m_mostNodes;
    Graph m_graph;
    SourceId m_source;
    mutable ConstantFolder m_constants; // It only remembers answers.
};

} // namespace pga
