#include "core/graph/ir/free_loops.h"

#include <algorithm>

namespace pga {
namespace {

constexpr std::optional<std::size_t> ofResult;

/// A loss takes `logits[arange(n), labels]`. Where several axes pick an element, one that is as long as an axis of the
/// indices is taken to be such a batch.
Axes batchCandidatesOf(const op::Indexing& indexing)
{
    return indexing.collapsedAxes.size() > 1 ? indexing.collapsedAxes : Axes();
}

class LoopLister {
public:
    LoopLister(const Graph& graph, const Node& node)
        : m_graph(graph)
        , m_node(node)
    {
    }

    std::vector<FreeLoop> list() &&
    {
        std::visit(*this, m_node.primitive);
        return std::move(m_loops);
    }

    /// Leaves, and what goes element by element.
    void operator()(const auto& /*primitive*/)
    {
        addAlike(m_node.operands.size(), [](std::size_t) { return true; });
    }
    void operator()(const op::Opaque& /*own*/) { }
    void operator()(const op::ExtraResult& /*own*/) { }
    void operator()(const op::Broadcast& own)
    {
        addAlike(0, [](std::size_t) { return true; });
        for (std::size_t axis = 0; axis < own.axes.size(); ++axis) {
            if (dimsOf(0)[axis] > 1)
                m_loops[own.axes[axis]].push_back({0, axis});
        }
    }
    void operator()(const op::Transpose& own)
    {
        for (std::size_t axis = 0; axis < own.permutation.size(); ++axis)
            m_loops.push_back({{ofResult, axis}, {0, own.permutation[axis]}});
    }
    void operator()(const op::Slice& /*own*/) { addWhereWhole(1); }
    void operator()(const op::DynamicSlice& /*own*/) { addWhereWhole(1); }
    void operator()(const op::DynamicUpdateSlice& /*own*/) { addWhereWhole(2); }
    void operator()(const op::Concatenate& /*own*/) { addWhereWhole(m_node.operands.size()); }
    void operator()(const op::Reverse& own)
    {
        addAlike(1, [&](std::size_t axis) { return std::ranges::count(own.axes, axis) == 0; });
    }
    void operator()(const op::Pad& own)
    {
        addAlike(1, [&](std::size_t axis) {
            return own.dims[axis].low == 0 && own.dims[axis].high == 0 && own.dims[axis].interior == 0;
        });
    }
    void operator()(const op::ReduceWindow& own)
    {
        addAlike(1, [&](std::size_t axis) { return own.window[axis] == WindowDim(); });
    }
    void operator()(const op::Reduce& own)
    {
        addInTurn(0, otherAxes(dimsOf(0).size(), own.axes));
        for (const std::size_t axis : own.axes)
            m_loops.push_back({{0, axis}});
    }
    void operator()(const op::Dot& own)
    {
        for (std::size_t axis = 0; axis < own.lhsBatch.size(); ++axis)
            m_loops.push_back({{ofResult, axis}, {0, own.lhsBatch[axis]}, {1, own.rhsBatch[axis]}});
        addInTurn(0, otherAxes(dimsOf(0).size(), own.lhsBatch, own.lhsContracting));
        addInTurn(1, otherAxes(dimsOf(1).size(), own.rhsBatch, own.rhsContracting));
        for (std::size_t index = 0; index < own.lhsContracting.size(); ++index)
            m_loops.push_back({{0, own.lhsContracting[index]}, {1, own.rhsContracting[index]}});
    }
    void operator()(const op::Convolution& own)
    {
        if (own.batchGroups == 1)
            m_loops.push_back({{ofResult, own.outputAxes[0]}, {0, own.inputAxes[0]}});
        m_loops.push_back({{ofResult, own.outputAxes[1]}, {1, own.kernelAxes[0]}});
        if (own.batchGroups > 1)
            m_loops.back().push_back({0, own.inputAxes[0]});
        if (own.featureGroups > 1)
            m_loops.back().push_back({0, own.inputAxes[1]});
        else
            m_loops.push_back({{0, own.inputAxes[1]}, {1, own.kernelAxes[1]}});
    }
    void operator()(const op::Gather& own) { addIndexed(own.indexing, ofResult, {}); }
    void operator()(const op::Scatter& own) { addIndexed(own.indexing, 2, {ofResult}); }

private:
    const Dims& dimsOf(std::optional<std::size_t> operand) const
    {
        return operand ? m_graph.operandShape(m_node, *operand).dims : m_node.shape.dims;
    }

    /// Loops that walk the same axis of the result and of the first operands.
    template <typename IsFree>
    void addAlike(std::size_t operands, const IsFree& isFree)
    {
        for (std::size_t axis = 0; axis < m_node.shape.rank(); ++axis) {
            if (!isFree(axis))
                continue;
            FreeLoop& loop = m_loops.emplace_back(FreeLoop{{ofResult, axis}});
            for (std::size_t operand = 0; operand < operands; ++operand)
                loop.push_back({operand, axis});
        }
    }

    void addWhereWhole(std::size_t operands)
    {
        addAlike(operands, [&](std::size_t axis) {
            bool isWhole = true;
            for (std::size_t operand = 0; operand < operands; ++operand)
                isWhole = isWhole && dimsOf(operand)[axis] == m_node.shape.dims[axis];
            return isWhole;
        });
    }

    /// These axes of an operand are the result's next ones.
    void addInTurn(std::size_t operand, const Axes& axes)
    {
        for (const std::size_t axis : axes)
            m_loops.push_back({{ofResult, m_loops.size()}, {operand, axis}});
    }

    /// `windows` is the side that has a window for each index. Those `likeTheArray` have the array's axes.
    void addIndexed(const op::Indexing& indexing, std::optional<std::size_t> windows,
                    const std::vector<std::optional<std::size_t>>& likeTheArray)
    {
        const Axes ofWindows = otherAxes(dimsOf(windows).size(), indexing.windowAxes);
        const Axes ofIndices = otherAxes(dimsOf(1).size(), {indexing.indexVectorAxis});
        const auto addToArray = [&](FreeLoop& loop, std::size_t axis) {
            loop.push_back({0, axis});
            for (const std::optional<std::size_t> side : likeTheArray)
                loop.push_back({side, axis});
        };
        Axes batches = batchCandidatesOf(indexing);
        for (std::size_t index = 0; index < std::min(ofWindows.size(), ofIndices.size()); ++index) {
            FreeLoop& loop = m_loops.emplace_back(FreeLoop{{windows, ofWindows[index]}, {1, ofIndices[index]}});
            const auto batch = std::ranges::find(batches, dimsOf(1)[ofIndices[index]],
                                                 [&](std::size_t axis) { return dimsOf(0)[axis]; });
            if (batch != batches.end()) {
                addToArray(loop, *batch);
                batches.erase(batch);
            }
        }

        const Axes ofArray = otherAxes(dimsOf(0).size(), indexing.collapsedAxes);
        for (std::size_t index = 0; index < std::min(ofArray.size(), indexing.windowAxes.size()); ++index) {
            const LoopAxis window{windows, indexing.windowAxes[index]};
            if (dimsOf(windows)[window.axis] == dimsOf(0)[ofArray[index]])
                addToArray(m_loops.emplace_back(FreeLoop{window}), ofArray[index]);
        }
    }

    const Graph& m_graph;
    const Node& m_node;
    std::vector<FreeLoop> m_loops;
};

} // namespace

std::vector<FreeLoop> freeLoopsOf(const Graph& graph, const Node& node)
{
    return LoopLister(graph, node).list();
}

} // namespace pga
