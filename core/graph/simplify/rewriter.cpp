#include "core/graph/simplify/rewriter.h"

#include "core/base/support/stop.h"
#include "core/graph/ir/transforms.h"

#include <algorithm>
#include <ranges>

namespace pga {
namespace {

/// A replaced node stays until the pass ends, so a graph that is near the limit needs room beyond it.
constexpr std::size_t roomForReplacedNodes = 4;
constexpr int mostRounds = 8;

bool doesWork(const Node& node)
{
    return !node.operands.empty() && !isView(node);
}

/// The name of an operator that has no work left goes to the one that took over its value, or else that of its user.
void handOverNames(const IdVector<NodeId, Node>& old, const IdVector<NodeId, NodeId>& standIns, Graph& made)
{
    const IdVector<NodeId, bool> live = findLive(made);
    IdVector<SourceId, bool> isAccountedFor(made.sources.size());
    for (const NodeId id : made.nodes.ids())
        isAccountedFor[made[id].source] = isAccountedFor[made[id].source] || (live[id] && doesWork(made[id]));
    IdVector<NodeId, SourceId> heirs(old.size());
    std::vector<std::pair<SourceId, SourceId>> handovers;
    for (std::size_t index = old.size(); index-- > 0;) {
        const NodeId id(index);
        NodeId standIn = standIns[id];
        while (live[standIn] && isView(made[standIn]))
            standIn = made[standIn].operands[0];
        if (live[standIn])
            heirs[id] = doesWork(made[standIn]) ? made[standIn].source : SourceId();
        for (const NodeId operand : old[id].operands)
            heirs[operand] = heirs[id];
        if (doesWork(old[id]) && heirs[id].valid() && !isAccountedFor[old[id].source]) {
            isAccountedFor[old[id].source] = true;
            handovers.emplace_back(old[id].source, heirs[id]);
        }
    }
    for (const auto& [from, to] : handovers | std::views::reverse) {
        std::vector<std::string>& names = made.sources[to].mergedNames;
        std::ranges::move(std::exchange(made.sources[from].mergedNames, {}), std::back_inserter(names));
        names.push_back(made.sources[from].name);
    }
}

} // namespace

Rewriter::Rewriter(const Rule& rule, int rounds)
    : GraphBuilder(roomForReplacedNodes * maxNodes)
    , m_rule(rule)
    , m_rounds(rounds)
{
}

Rewriter::Rule Rewriter::firstOf(std::vector<NodeId (*)(Rewriter&, const Node&)> rules)
{
    return [rules = std::move(rules)](Rewriter& graph, const Node& node) {
        const auto isEmpty = [&](NodeId operand) { return graph.elementsOf(operand) == 0; };
        NodeId result;
        if (node.shape.elements() == 0 || std::ranges::any_of(node.operands, isEmpty))
            return result;
        for (const auto rule : rules)
            result = result.valid() ? result : rule(graph, node);
        return result;
    };
}

Graph Rewriter::apply(Graph graph, const Rule& rule, const std::stop_token& stop)
{
    return Rewriter(rule, 0).run(std::move(graph), stop);
}

Graph Rewriter::settle(Graph graph, const Rule& rule, const std::stop_token& stop)
{
    return Rewriter(rule, mostRounds).run(std::move(graph), stop);
}

Graph Rewriter::run(Graph old, const std::stop_token& stop) &&
{
    const IdVector<NodeId, std::int64_t> uses = countUses(old);
    takeOperators(std::move(old.sources));
    bool hasChanged = false;
    for (const NodeId id : old.nodes.ids()) {
        throwIfStopped(stop);
        Node node = old[id];
        for (NodeId& operand : node.operands)
            operand = m_standIns[operand];
        m_current = id;
        m_standIns.add(visit(node, m_rounds));
        recountUses(node, m_standIns[id], uses[id]);
        hasChanged = hasChanged || m_standIns[id] != id || graph()[id].operands != node.operands;
    }
    for (const GraphOutput& output : old.outputs) {
        resumeOperator(old[output.node].source);
        addOutput(output.name, convert(m_standIns[output.node], old[output.node].shape.dtype), output.isForACut);
    }
    const IdVector<NodeId, NodeId> standIns = std::move(m_standIns);
    Graph made = std::move(*this).finish();
    if (hasChanged)
        handOverNames(old.nodes, standIns, made);
    return withoutDeadNodes(std::move(made));
}

NodeId Rewriter::visit(Node node, int rounds)
{
    const Mark start = mark();
    const SourceId source = node.source;
    resumeOperator(source);
    NodeId result = m_rule(*this, node);
    if (m_rounds == 0)
        return result.valid() ? result : copy(std::move(node));

    result = result.valid() ? convert(result, node.shape.dtype) : result;
    if (result.valid() && rounds == 0)
        return result;
    const auto isFresh = [&](NodeId id) { return id.valid() && id.value >= start.nodes; };
    const auto first = graph().nodes.begin() + static_cast<std::ptrdiff_t>(start.nodes);
    std::vector<Node> fresh(first, isFresh(result) ? graph().nodes.begin() + result.value + 1 : first);
    rollBack(start);
    resumeOperator(source);
    if (!result.valid())
        return copy(std::move(node));
    std::vector<NodeId> again;
    for (Node& made : fresh) {
        for (NodeId& operand : made.operands)
            operand = isFresh(operand) ? again[operand.value - start.nodes] : operand;
        again.push_back(visit(std::move(made), rounds - 1));
    }
    return again.empty() ? result : again.back();
}

/// The nodes made since the last call hold their operands, and `replaced` no longer does.
void Rewriter::recountUses(const Node& replaced, NodeId standIn, std::int64_t uses)
{
    const std::size_t first = m_uses.size();
    m_uses.resize(graph().nodes.size());
    std::vector<NodeId> released = uses > 0 ? replaced.operands : std::vector<NodeId>();
    m_uses[standIn] += uses;
    for (std::size_t index = m_uses.size(); index-- > first;) {
        for (const NodeId operand : graph()[NodeId(index)].operands)
            m_uses[operand] += m_uses[NodeId(index)] > 0 ? 1 : 0;
    }
    while (!released.empty()) {
        const NodeId id = released.back();
        released.pop_back();
        if (--m_uses[id] == 0)
            released.insert(released.end(), graph()[id].operands.begin(), graph()[id].operands.end());
    }
}

NodeId Rewriter::beneathViews(NodeId id) const
{
    while (isView(graph()[id]))
        id = graph()[id].operands[0];
    return id;
}

NodeId Rewriter::viewLike(NodeId id, NodeId base)
{
    std::vector<Node> views;
    for (; isView(graph()[id]); id = graph()[id].operands[0])
        views.push_back(graph()[id]);
    for (Node& view : views | std::views::reverse) {
        view.operands = {base};
        view.shape.dtype = typeOf(base);
        base = copy(std::move(view));
    }
    return base;
}

NodeId Rewriter::sliceAlong(NodeId operand, std::size_t axis, SliceDim range)
{
    return slice(operand, rangesAlong(dimsOf(operand), axis, range));
}

NodeId Rewriter::padAlong(NodeId operand, std::size_t axis, PadDim padding, double value)
{
    std::vector<PadDim> dims(dimsOf(operand).size());
    dims[axis] = padding;
    return pad(operand, splat(value, {typeOf(operand), {}}), std::move(dims));
}

NodeId Rewriter::with(NodeId operand, Function function, double number)
{
    return elementwise(function, {operand, splat(number, shapeOf(operand))});
}

NodeId Rewriter::stored(NodeId constant)
{
    const Elements* known = knownElementsOf(constant);
    return weights(operatorName(), shapeOf(constant), known ? std::make_shared<const Elements>(*known) : nullptr);
}

} // namespace pga
