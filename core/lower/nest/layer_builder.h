#pragma once

#include "core/lower/nest/layer_plan.h"

namespace pga::lowering {

/// Grows one layer's formula from its store towards its inputs, a node at a time.
class LayerBuilder {
public:
    LayerBuilder(LayerPlan& plan, LayerId id);

    /// The term for `node` at `position`. It stays Pending until the planner reaches that node.
    TermId demand(NodeId node, const Affine& position, SourceId source, bool isOperand);

    /// Replaces a Pending term by what its node computes. False if the layer cannot take it.
    bool expand(TermId id);

    /// Makes `id` an access to `array` at run-time indices. What it moves has the sizes `dims` and the indices `own`.
    void indexByArray(TermId id, const std::vector<Affine>& own, const Dims& dims, const op::Indexing& indexing,
                      NodeId array, NodeId indices);
    void indexByStarts(TermId id, const std::vector<Affine>& own, const Dims& dims, NodeId array,
                       std::span<const NodeId> starts);

private:
    /// An input of a window, beneath any padding that the window can take over.
    struct WindowInput {
        NodeId node;
        std::vector<WindowDim> window; ///< One for each axis.
        double padding;
    };

    const Node& nodeOf(TermId id) const { return m_graph[m_layer.terms[id].node]; }
    TermId add(Term term);
    /// Gives `id` its kind, and a further operand.
    void link(TermId id, TermKind kind, NodeId operand, const Affine& position, bool isOperand = false);
    bool canBeCore(TermId id) const;

    bool expandView(TermId id);
    bool expandIota(TermId id, std::size_t axis);
    bool expandElementwise(TermId id);
    bool expandReduce(TermId id, const op::Reduce& reduce);
    bool picksWholeMatrices(TermId id, const std::vector<Affine>& indices) const;
    bool expandGather(TermId id);
    void addIndex(TermId id, NodeId array, std::size_t axis, std::int64_t windowSize, NodeId index,
                  const Affine& position);

    bool expandDot(TermId id, const op::Dot& dot);
    bool expandConvolution(TermId id, const op::Convolution& convolution);
    bool expandReduceWindow(TermId id, const op::ReduceWindow& reduce);
    bool expandScan(TermId id, const op::ReduceWindow& reduce, std::size_t axis);
    void contract(TermId id, TermId left, TermId right);
    Affine addSummed(std::int64_t size);
    WindowInput windowInput(NodeId node, std::vector<WindowDim> window, double padding) const;
    bool isPlainLoop(const Affine& index) const;
    /// Adds the loops for one axis of a window, which is at `position`. Gives its tap, and the index into the input.
    std::pair<Affine, Affine> addWindowAxis(const Affine& position, const WindowDim& dim, std::int64_t inputSize,
                                            bool needsHalo, std::vector<WindowAxis>& axes);
    TermId addWindow(TermId user, const WindowInput& input, const std::vector<Affine>& indices,
                     std::vector<WindowAxis> axes);

    LayerPlan& m_plan;
    const Graph& m_graph;
    LayerId m_id;
    Layer& m_layer;
};

} // namespace pga::lowering
