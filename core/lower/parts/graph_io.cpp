#include "core/lower/parts/graph_io.h"

#include "core/lower/parts/survey.h"

#include <algorithm>
#include <span>

namespace pga {
namespace {

using namespace parting;

/// The input that an output is, with the updates that lead from the one to the other.
struct OutputHome {
    NodeId input{}; ///< Not valid if the output needs a place of its own.
    std::vector<NodeId> updates{};
};

OutputHome homeOf(const Graph& graph, NodeId output)
{
    OutputHome home{output};
    for (; isUpdate(graph[home.input]) || graph[home.input].is<op::Reshape>();
         home.input = graph[home.input].operands[0]) {
        if (isUpdate(graph[home.input]))
            home.updates.push_back(home.input);
    }
    const auto* parameter = graph[home.input].as<op::Parameter>();
    return parameter && (home.updates.empty() || parameter->isDonated) ? home : OutputHome();
}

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
    /// An input that is passed on costs nothing. One that is donated and updated costs its updates.
    void write(NodeId output)
    {
        const auto [array, updates] = homeOf(m_graph, output);
        if (!array.valid()) {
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

Bytes residentBytesOf(const Graph& graph)
{
    std::int64_t bytes = 0;
    for (const Node& node : graph.nodes)
        bytes =
            saturatingSum(bytes, node.is<op::Parameter>() || node.is<op::Weights>() ? bytesOf(node.shape).value : 0);
    for (const GraphOutput& output : graph.outputs)
        bytes = saturatingSum(bytes,
                              homeOf(graph, output.node).input.valid() ? 0 : bytesOf(graph[output.node].shape).value);
    return Bytes(bytes);
}

Bytes touchedBytesOf(const Graph& graph)
{
    return TouchCounter(graph).count();
}

} // namespace pga
