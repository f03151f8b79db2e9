#include "core/graph/ir/roles.h"

#include <algorithm>

namespace pga {
namespace {

bool isProduct(const Node& node)
{
    return node.is<op::Dot>() || node.is<op::Convolution>();
}

} // namespace

Roles::Roles(const Graph& graph)
    : m_holdsWeights(std::ranges::any_of(graph.nodes, [&](const Node& node) {
        return isProduct(node) && std::ranges::any_of(node.operands, [&](NodeId operand) {
                   return graph[sourceOf(graph, operand)].is<op::Weights>();
               });
    }))
{
}

std::optional<std::size_t> Roles::weightsOf(const Graph& graph, const Node& product) const
{
    if (!isProduct(product))
        return std::nullopt;
    // An argument with a batch of matrices is keys or values. Of two arguments, frameworks put the weights second.
    const auto* dot = product.as<op::Dot>();
    const bool takesArguments = !m_holdsWeights && (dot == nullptr || dot->lhsBatch.empty());
    for (const std::size_t side : {1UL, 0UL}) {
        const Node& source = graph[sourceOf(graph, product.operands[side])];
        const bool isStored = source.is<op::Weights>() || (takesArguments && source.is<op::Parameter>());
        if (isStored && source.shape.rank() > 1 && (dot != nullptr || side == 1))
            return side;
    }
    return std::nullopt;
}

bool passesOn(const Node& node)
{
    return isView(node) || node.is<op::Convert>() || node.is<op::DynamicSlice>();
}

NodeId sourceOf(const Graph& graph, NodeId id)
{
    while (passesOn(graph[id]))
        id = graph[id].operands[0];
    return id;
}

} // namespace pga
