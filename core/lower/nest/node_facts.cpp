#include "core/lower/nest/node_facts.h"

#include "core/graph/ir/constant_folder.h"
#include "core/graph/ir/roles.h"

#include <algorithm>
#include <cmath>

namespace pga::lowering {
namespace {

/// The elementwise steps that make a node without touching memory; past the limit if there is no such way.
std::int64_t stepsOf(const Node& node, const IdVector<NodeId, std::int64_t>& steps)
{
    if (!isView(node) && !isPointwise(node) && !node.is<op::Iota>())
        return maxRepeatedSteps + 1;
    std::int64_t total = isView(node) ? 0 : 1;
    for (const NodeId operand : node.operands)
        total += steps[operand];
    return std::min(total, maxRepeatedSteps + 1);
}

bool widens(const Graph& graph, const Node& node)
{
    return node.is<op::Convert>() && sizeOf(node.shape.dtype) > sizeOf(graph.operandShape(node, 0).dtype);
}

/// Packed weights: each byte is widened once for each of its halves.
bool repeatsBytes(const Graph& graph, const Node& node)
{
    return widens(graph, node) && graph[node.operands[0]].is<op::Broadcast>()
        && graph.operandShape(node, 0).dtype == DType::UInt8;
}

bool isSquare(const Node& node)
{
    return computes(node, Function::Multiply) && node.operands[0] == node.operands[1];
}

bool subtractsBroadcast(const Graph& graph, const Node& node)
{
    return computes(node, Function::Subtract) && graph[node.operands[1]].is<op::Broadcast>();
}

} // namespace

IdVector<NodeId, NodeFacts> findFacts(const Graph& graph)
{
    const IdVector<NodeId, std::int64_t> users = countUses(graph);
    ConstantFolder constants;
    IdVector<NodeId, NodeFacts> facts(graph.nodes.size());
    IdVector<NodeId, std::int64_t> steps(graph.nodes.size());
    IdVector<NodeId, bool> isInputView(graph.nodes.size());
    for (const NodeId id : graph.nodes.ids()) {
        const Node& node = graph[id];
        const bool isCast = isView(node) || node.is<op::Convert>();
        NodeFacts& own = facts[id];
        own.base = node.is<op::Reshape>() ? facts[node.operands[0]].base : id;
        own.constant = constants.uniformValueOf(graph, id);
        steps[id] = own.constant ? 0 : stepsOf(node, steps);
        isInputView[id] = isCast ? isInputView[node.operands[0]] : node.is<op::Parameter>() || node.is<op::Weights>();
        const bool unpacks = computes(node, Function::Multiply) && isInputView[node.operands[0]]
            && isInputView[node.operands[1]] && repeatsBytes(graph, graph[node.operands[0]]);
        own.isLight = (isCast && isInputView[id]) || unpacks || widens(graph, node) || appliesMicroscales(graph, node)
            || steps[id] <= maxRepeatedSteps;
        own.isRepeatable = isView(node) || (isCast && isInputView[id]) || steps[id] <= maxRepeatedSteps;
        const auto leadsOnlyHere = [&](NodeId operand) { return facts[operand].isEpilogue && users[operand] == 1; };
        const bool mayFollow =
            node.is<op::Elementwise>() || node.is<op::Reshape>() || (node.is<op::Convert>() && !own.isLight);
        own.isEpilogue = isProduct(node) || (mayFollow && std::ranges::any_of(node.operands, leadsOnlyHere));
        // A deviation that is squared, and used again once the variance is known.
        if (isSquare(node) && subtractsBroadcast(graph, graph[node.operands[0]]))
            facts[node.operands[0]].isRepeatable = true;
        if (node.is<op::Scatter>() || node.is<op::DynamicUpdateSlice>())
            facts[facts[node.operands[0]].base].updatedBy = id;
    }
    return facts;
}

} // namespace pga::lowering
