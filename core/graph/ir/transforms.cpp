#include "core/graph/ir/transforms.h"

#include "core/base/support/error.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga {
namespace {

bool isLeaf(const Node& node)
{
    return node.is<op::Parameter>() || node.is<op::Weights>() || node.is<op::Splat>() || node.is<op::Iota>();
}

/// Leaves, and broadcasts and reshapes of them. A cut repeats these instead of passing them through memory.
IdVector<NodeId, bool> findRepeatable(const Graph& graph)
{
    IdVector<NodeId, bool> repeatable(graph.nodes.size());
    for (const NodeId id : graph.nodes.ids()) {
        const Node& node = graph[id];
        const bool onlyRepeats = node.is<op::Broadcast>() || node.is<op::Reshape>();
        repeatable[id] = isLeaf(node) || (onlyRepeats && repeatable[node.operands[0]]);
    }
    return repeatable;
}

class Cut {
public:
    Cut(const Graph& graph, OperatorRange range)
        : m_graph(graph)
        , m_range(range)
        , m_repeatable(findRepeatable(graph))
        , m_needed(graph.nodes.size())
        , m_leaves(graph.nodes.size())
        , m_renumbered(graph.nodes.size())
    {
    }

    Graph take() &&
    {
        markCrossings();
        m_result.sources = m_graph.sources;
        for (const NodeId id : m_graph.nodes.ids()) {
            if (isKept(id))
                m_renumbered[id] = m_result.nodes.add(copyOf(id));
            else if (m_needed[id])
                m_renumbered[id] = m_result.nodes.add({op::Parameter{nameOf(id)}, m_graph[id].shape, {}, sourceOf(id)});
        }
        for (const GraphOutput& output : m_graph.outputs) {
            if (isInside(output.node) && !m_repeatable[output.node]) {
                m_result.outputs.push_back({output.name, m_renumbered[output.node]});
                m_leaves[output.node] = false;
            }
        }
        for (const NodeId id : m_graph.nodes.ids()) {
            if (m_leaves[id])
                m_result.outputs.push_back({nameOf(id), m_renumbered[id]});
        }
        return std::move(m_result);
    }

private:
    SourceId sourceOf(NodeId id) const { return m_graph[id].source; }
    const std::string& nameOf(NodeId id) const { return m_graph.sources[sourceOf(id)].name; }
    bool isInside(NodeId id) const { return sourceOf(id).value >= m_range.first && sourceOf(id).value <= m_range.last; }
    bool isKept(NodeId id) const { return isInside(id) || (m_needed[id] && m_repeatable[id]); }

    void markCrossings()
    {
        const IdVector<NodeId, bool> live = findLive(m_graph);
        for (std::size_t index = m_graph.nodes.size(); index-- > 0;) {
            const NodeId id(index);
            for (const NodeId operand : m_graph[id].operands) {
                if (isKept(id))
                    m_needed[operand] = true;
                else if (live[id] && isInside(operand) && !m_repeatable[operand])
                    m_leaves[operand] = true;
            }
        }
    }

    Node copyOf(NodeId id) const
    {
        Node node = m_graph[id];
        for (NodeId& operand : node.operands)
            operand = m_renumbered[operand];
        return node;
    }

    const Graph& m_graph;
    OperatorRange m_range;
    IdVector<NodeId, bool> m_repeatable;
    IdVector<NodeId, bool> m_needed;
    IdVector<NodeId, bool> m_leaves; // Made inside the range, and used outside it.
    IdVector<NodeId, NodeId> m_renumbered;
    Graph m_result;
};

} // namespace

Graph takeOperators(const Graph& graph, OperatorRange range)
{
    Graph part = Cut(graph, range).take();
    if (part.outputs.empty()) {
        throw Error(ErrorKind::BadSetting, {},
                    fmt::format("operators {}:{} compute nothing; the model has {} operators, numbered from 0",
                                range.first, range.last, graph.sources.size()));
    }
    return part;
}

Graph withoutDeadNodes(Graph graph)
{
    const IdVector<NodeId, bool> live = findLive(graph);
    IdVector<NodeId, NodeId> renumbered;
    IdVector<NodeId, Node> kept;
    for (const NodeId id : graph.nodes.ids()) {
        Node& node = graph.nodes[id];
        // An opaque operator makes all its results at once.
        const bool stays = live[node.is<op::ExtraResult>() ? node.operands[0] : id];
        for (NodeId& operand : node.operands)
            operand = renumbered[operand];
        renumbered.add(stays ? kept.add(std::move(node)) : NodeId());
    }
    graph.nodes = std::move(kept);
    for (GraphOutput& output : graph.outputs)
        output.node = renumbered[output.node];
    return graph;
}

Graph castFloats(Graph graph, DType dtype)
{
    for (Node& node : graph.nodes) {
        if (node.shape.dtype == DType::Float32)
            node.shape.dtype = dtype;
    }
    return graph;
}

} // namespace pga
