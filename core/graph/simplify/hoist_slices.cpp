// A language model multiplies all its tokens by the vocabulary, and then keeps the last row:
//
//     y = dot h[2048,768] w[768,32000]                     h' = slice h, rows 2047:2048
//     z = slice y, rows 2047:2048            becomes       z  = dot h'[1,768] w[768,32000]
//
// A walk from the outputs back notes which regions of each node its readers want, and so which regions of its operands
// it needs. A walk forwards then makes each node once for each of its regions. So a slice passes a node that has many
// readers, as long as they all want little of it. It ends at an input, or at an axis that a node cannot narrow.

#include "core/graph/simplify/hoist_slices.h"

#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/graph/ir/graph_builder.h"
#include "core/graph/ir/transforms.h"
#include "core/graph/simplify/narrowing.h"

#include <algorithm>

namespace pga {
namespace {

class SliceHoister {
public:
    explicit SliceHoister(const Graph& graph)
        : m_graph(graph)
        , m_demands(graph.nodes.size())
    {
    }

    Graph run(const std::stop_token& stop) &&
    {
        for (const GraphOutput& output : m_graph.outputs)
            m_demands[output.node].isWhole = true;
        for (std::size_t index = m_graph.nodes.size(); index-- > 0;) {
            throwIfStopped(stop);
            passOnDemand(NodeId(index));
        }
        m_builder.takeOperators(m_graph.sources);
        for (const NodeId id : m_graph.nodes.ids()) {
            throwIfStopped(stop);
            make(id);
        }
        for (const GraphOutput& output : m_graph.outputs)
            m_builder.addOutput(output.name, wholeValueOf(output.node), output.isForACut);
        return withoutDeadNodes(std::move(m_builder).finish());
    }

private:
    struct Demand {
        bool isWhole = false;
        std::vector<Region> regions{};
        std::vector<NarrowedNode> versions{}; ///< Empty if the node is copied as it is.
        NodeId copy{};
    };

    bool canNarrow(const Node& node) const
    {
        const auto isEmpty = [&](NodeId operand) { return m_graph[operand].shape.elements() == 0; };
        return !node.operands.empty() && node.shape.elements() > 0 && !node.is<op::Scatter>() && !node.is<op::Opaque>()
            && !node.is<op::ExtraResult>()
            && (node.is<op::Concatenate>() || std::ranges::none_of(node.operands, isEmpty));
    }

    void want(NodeId id, const Region& region, const Node& reader)
    {
        Demand& demand = m_demands[id];
        // What enters or leaves a folded loop stands for the other trips too, which may need other regions.
        if (m_graph.sources[m_graph[id].source].repeats != m_graph.sources[reader.source].repeats)
            demand.isWhole = true;
        if (!demand.isWhole)
            addRegion(demand.regions, region);
    }

    void passOnDemand(NodeId id)
    {
        const Node& node = m_graph[id];
        Demand& demand = m_demands[id];
        if (!demand.isWhole && demand.regions.empty())
            return;
        if (demand.isWhole)
            demand.regions.assign(crops(m_graph, node) ? 1 : 0, wholeRegionOf(node.shape.dims));
        if (canNarrow(node))
            demand.versions = versionsOf(node, std::exchange(demand.regions, {}));
        const auto isWhole = [&](const NarrowedNode& version) { return version.node.shape == node.shape; };
        if (!crops(m_graph, node) && std::ranges::any_of(demand.versions, isWhole))
            demand.versions.clear();
        demand.isWhole = demand.versions.empty();
        for (const NodeId operand : node.operands)
            m_demands[operand].isWhole = m_demands[operand].isWhole || demand.isWhole;
        for (const NarrowedNode& version : demand.versions) {
            for (std::size_t index = 0; index < version.operands.size(); ++index)
                want(version.node.operands[index], version.operands[index], node);
        }
    }

    /// Regions that a node has to widen may come to overlap, and are then joined.
    std::vector<NarrowedNode> versionsOf(const Node& node, const std::vector<Region>& wanted) const
    {
        std::vector<NarrowedNode> versions;
        std::vector<Region> widened;
        for (const Region& region : wanted)
            addRegion(widened, versions.emplace_back(narrowed(m_graph, node, region)).region);
        return widened.size() < wanted.size() ? versionsOf(node, widened) : versions;
    }

    void make(NodeId id)
    {
        Demand& demand = m_demands[id];
        m_builder.resumeOperator(m_graph[id].source);
        // An opaque operator makes all its results, wanted or not.
        if (m_graph[id].is<op::ExtraResult>() ? m_demands[m_graph[id].operands[0]].isWhole : demand.isWhole) {
            Node node = m_graph[id];
            for (NodeId& operand : node.operands)
                operand = wholeValueOf(operand);
            demand.copy = m_builder.copy(std::move(node));
        }
        for (NarrowedNode& version : demand.versions) {
            Node node = std::move(version.node);
            for (std::size_t index = 0; index < node.operands.size(); ++index)
                node.operands[index] = valueOf(node.operands[index], version.operands[index]);
            const bool onlyPassesOn = node.is<op::Slice>() || (node.is<op::Concatenate>() && node.operands.size() == 1);
            version.made = onlyPassesOn ? node.operands[0] : m_builder.copy(std::move(node));
        }
    }

    NodeId wholeValueOf(NodeId id) const
    {
        const Demand& demand = m_demands[id];
        return demand.versions.empty() ? demand.copy : demand.versions.front().made;
    }

    NodeId valueOf(NodeId id, const Region& region)
    {
        const Demand& demand = m_demands[id];
        if (demand.versions.empty())
            return m_builder.slice(demand.copy, region);
        const auto holder = std::ranges::find_if(
            demand.versions, [&](const NarrowedNode& version) { return contains(version.region, region); });
        ensure(holder != demand.versions.end(), "each region that is wanted is made");
        return m_builder.slice(holder->made, relativeTo(holder->region, region));
    }

    const Graph& m_graph;
    IdVector<NodeId, Demand> m_demands;
    GraphBuilder m_builder;
};

} // namespace

Graph hoistSlices(const Graph& graph, const std::stop_token& stop)
{
    return SliceHoister(graph).run(stop);
}

} // namespace pga
