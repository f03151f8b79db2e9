#include "core/lower/parts/survey.h"

#include "core/lower/nest/node_facts.h"

#include <algorithm>

namespace pga::parting {
namespace {

/// A larger expression is stored, however cheap. That bounds every walk from a step down to its origins.
constexpr std::size_t mostRemadeNodes = 64;
/// About what the smallest instruction takes.
constexpr Work startUpWork = 64 << 10;
/// Trainium's peak rate in bfloat16 over its bandwidth, to the nearest power of two.
constexpr double macsPerByte = 128;

} // namespace

Survey::Survey(const Graph& surveyed, const Totals& itsTotals)
    : graph(surveyed)
    , totals(itsTotals)
    , stepOf(surveyed.nodes.size())
{
    const IdVector<NodeId, lowering::NodeFacts> facts = lowering::findFacts(graph);
    const IdVector<NodeId, bool> live = findLive(graph);
    IdVector<NodeId, bool> isOutput(graph.nodes.size());
    for (const GraphOutput& output : graph.outputs) {
        if (const NodeId base = facts[output.node].base; !graph[base].is<op::Parameter>()) {
            outputs.push_back({output.name, base});
            isOutput[base] = true;
        }
    }
    IdVector<NodeId, std::size_t> remade(graph.nodes.size(), 1);
    for (const NodeId id : graph.nodes.ids()) {
        const Node& node = graph[id];
        for (const NodeId operand : node.operands)
            remade[id] += remade[operand];
        const bool isGiven = node.is<op::Parameter>() || node.is<op::Weights>();
        const bool travels = (isGiven || facts[id].isRepeatable) && !isOutput[id] && remade[id] <= mostRemadeNodes;
        if (!travels)
            remade[id] = 1;
        if (!travels && live[node.is<op::ExtraResult>() ? node.operands[0] : id])
            stepOf[id] = steps.add(id);
    }
}

Work Survey::workOf(StepId step) const
{
    const Node& node = graph[steps[step]];
    const auto sizeOf = [](const Shape& shape) { return static_cast<Work>(bytesOf(shape).value); };
    // However large it is, it makes one instruction.
    if (node.is<op::Opaque>() || node.is<op::ExtraResult>())
        return startUpWork;
    if (isUpdate(node) || isLookup(node))
        return startUpWork + 2 * sizeOf(isUpdate(node) ? updatesOf(graph, node) : node.shape);
    Work bytes = sizeOf(node.shape);
    for (const NodeId operand : node.operands)
        bytes += sizeOf(graph[operand].shape);
    return startUpWork + std::max(bytes, static_cast<double>(macsOf(graph, node)) / macsPerByte);
}

Work Survey::work() const
{
    Work total = 0;
    for (const StepId step : steps.ids())
        total += workOf(step);
    return total;
}

} // namespace pga::parting
