#include "core/frontend/parts/graph_io.h"

#include "core/frontend/parts/survey.h"

#include <algorithm>
#include <span>

namespace pga {
namespace {

using namespace parting;

/// Walks from the outputs back, and counts the elements of each node that are needed.
class TouchCounter {
public:
    explicit TouchCounter(const Graph& graph)
        : m_graph(graph)
        , m_needed(graph.nodes.size())
    {
    }

    Bytes count() &&
    {
        for (const GraphOutput& output : m_graph.outputs)
            write(output.node);
        for (std::size_t index = m_graph.nodes.size(); index-- > 0;) {
            const NodeId id(index);
            const Node& node = m_graph[id];
            if (node.is<op::Parameter>() || node.is<op::Weights>())
                touch(std::min(m_needed[id], node.shape.elements()), node);
            else if (m_needed[id] > 0)
                readOperandsOf(node, m_needed[id]);
        }
        return Bytes(m_bytes);
    }

private:
    void touch(std::int64_t elements, const Node& node)
    {
        m_bytes = saturatingSum(m_bytes, saturatingProduct(elements, sizeOf(node.shape.dtype)));
    }
    void need(NodeId id, std::int64_t elements) { m_needed[id] = saturatingSum(m_needed[id], elements); }
    void needWhole(std::span<const NodeId> nodes)
    {
        for (const NodeId id : nodes)
            need(id, m_graph[id].shape.elements());
    }
    std::int64_t repeatsOf(const Node& node) const
    {
        return m_graph.sources.empty() ? 1 : m_graph.sources[node.source].repeats;
    }
    NodeId beneathReshapes(NodeId id) const
    {
        while (m_graph[id].is<op::Reshape>())
            id = m_graph[id].operands[0];
        return id;
    }

    /// An input that is passed on costs nothing. One that is donated and updated costs its updates.
    void write(NodeId output)
    {
        std::vector<NodeId> updates;
        NodeId array = beneathReshapes(output);
        for (; isUpdate(m_graph[array]); array = beneathReshapes(m_graph[array].operands[0]))
            updates.push_back(array);
        const auto* parameter = m_graph[array].as<op::Parameter>();
        if (!parameter || (!updates.empty() && !parameter->isDonated)) {
            touch(m_graph[output].shape.elements(), m_graph[output]);
            needWhole({&output, 1});
            return;
        }
        for (const NodeId id : updates) {
            const Node& update = m_graph[id];
            need(array, saturatingProduct(updatesOf(m_graph, update).elements(), repeatsOf(update)));
            needWhole(std::span(update.operands).subspan(1));
        }
    }

    void readOperandsOf(const Node& node, std::int64_t needed)
    {
        const bool keepsElements = isView(node) || node.is<op::Convert>();
        if (!keepsElements && !isLookup(node)) {
            needWhole(node.operands);
            return;
        }
        // Each trip of a loop may take other elements.
        const std::int64_t trips = isLookup(node) || node.is<op::Slice>() ? repeatsOf(node) : 1;
        const std::int64_t elements = node.shape.elements();
        need(node.operands[0], saturatingProduct(isLookup(node) ? elements : std::min(needed, elements), trips));
        needWhole(std::span(node.operands).subspan(1));
    }

    const Graph& m_graph;
    IdVector<NodeId, std::int64_t> m_needed;
    std::int64_t m_bytes = 0;
};

} // namespace

Bytes touchedBytesOf(const Graph& graph)
{
    return TouchCounter(graph).count();
}

} // namespace pga
