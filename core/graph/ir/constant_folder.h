#pragma once

#include "core/graph/ir/graph.h"

#include <functional>
#include <map>

namespace pga {

/// Says what is constant in one graph, for the readers, the passes and the lowering alike. It works on the graph's
/// primitives, so no operator needs a second definition for it. It works on demand, so weights cost nothing, and the
/// graph may grow meanwhile.
class ConstantFolder {
public:
    static constexpr std::int64_t maxElements = 1 << 16;
    /// Is told of work before it is done, in elements, and may throw.
    using Spend = std::function<void(std::size_t)>;

    /// Whether it is the same in every run, though its values may not be known.
    bool isConstant(const Graph& graph, NodeId id);
    /// The value of every element, if they are all alike. It takes no time, whatever the node's size.
    std::optional<double> uniformValueOf(const Graph& graph, NodeId id);
    /// Null if they depend on data or on weights whose values are not kept, or are too many. The pointer stays valid.
    /// An index below zero counts from the end, as in ONNX.
    const Elements* knownElementsOf(const Graph& graph, NodeId id, const Spend& spend = {});

    /// For a graph that has lost its last nodes.
    void forgetFrom(NodeId first);

private:
    struct Facts {
        bool isConstant = false;
        bool mayBeKnown = false;
        std::optional<double> uniformValue{};
    };

    Facts factsOf(const Graph& graph, NodeId id);
    std::optional<double> uniformValueFromOperands(const Graph& graph, const Node& node) const;
    std::shared_ptr<const Elements> compute(const Graph& graph, const Node& node, const Spend& spend) const;

    IdVector<NodeId, Facts> m_facts; // For the nodes seen so far.
    std::map<NodeId, std::shared_ptr<const Elements>> m_computed;
};

} // namespace pga
