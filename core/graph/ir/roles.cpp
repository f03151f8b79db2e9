#include "core/graph/ir/roles.h"

#include <algorithm>

namespace pga {
namespace {

bool hasBatchOfMatrices(const Node& product)
{
    return product.is<op::Dot>() && !product.as<op::Dot>()->lhsBatch.empty();
}

bool sumsOverFirstAxis(const Node& product, std::size_t side)
{
    const auto* dot = product.as<op::Dot>();
    return dot != nullptr && std::ranges::count(side == 0 ? dot->lhsContracting : dot->rhsContracting, 0U) > 0;
}

/// Follows the largest operand back, which is the value itself rather than a bias or a scale that is spread over it.
NodeId inputBehind(const Graph& graph, NodeId id)
{
    const auto sizeBehind = [&](NodeId operand) {
        const Node& source = graph[sourceOf(graph, operand)];
        return source.is<op::Splat>() || source.is<op::Iota>() ? 0 : source.shape.elements();
    };
    while (!graph[id].operands.empty()) {
        const Node& node = graph[id];
        // A selection's first operand is only its condition.
        id = *std::ranges::max_element(node.operands.begin() + (computes(node, Function::Select) ? 1 : 0),
                                       node.operands.end(), {}, sizeBehind);
    }
    return id;
}

/// In elements.
template <typename Source>
double largestOperandFrom(const Graph& graph, const Node& product)
{
    std::int64_t most = 0;
    for (const NodeId operand : product.operands) {
        const Node& source = graph[sourceOf(graph, operand)];
        most = std::max(most, source.is<Source>() ? source.shape.elements() : 0);
    }
    return static_cast<double>(most);
}

/// A model that takes its weights as arguments may still multiply by a small constant, as for rotary positions.
bool holdsWeights(const Graph& graph)
{
    double held = 0;
    double taken = 0;
    for (const Node& node : graph.nodes) {
        if (!isProduct(node))
            continue;
        const double own = largestOperandFrom<op::Weights>(graph, node);
        held += own;
        if (own == 0 && !hasBatchOfMatrices(node))
            taken += largestOperandFrom<op::Parameter>(graph, node);
    }
    return held > taken;
}

} // namespace

Roles::Roles(const Graph& graph)
    : m_holdsWeights(holdsWeights(graph))
{
}

std::optional<std::size_t> Roles::weightsOf(const Graph& graph, const Node& product) const
{
    if (!isProduct(product))
        return std::nullopt;
    // An argument with a batch of matrices is keys or values. Of two arguments, frameworks put the weights second.
    const bool takesArguments = !m_holdsWeights && !hasBatchOfMatrices(product);
    for (const std::size_t side : {1UL, 0UL}) {
        const Node& source = graph[sourceOf(graph, product.operands[side])];
        const bool isStored = m_holdsWeights ? source.is<op::Weights>() : takesArguments && source.is<op::Parameter>();
        if (isStored && source.shape.rank() > 1 && (product.is<op::Dot>() || side == 1))
            return side;
    }
    return std::nullopt;
}

std::int64_t Roles::batchOf(const Graph& graph) const
{
    const auto isBatched = [](const Node& node) { return node.is<op::Parameter>() && node.shape.rank() > 1; };
    // Among arguments, the data is what indexes the first table, or what the first weights multiply.
    for (const Node& node : graph.nodes) {
        const std::optional<std::size_t> weights = weightsOf(graph, node);
        const bool looksUp = node.is<op::Gather>() && isBatched(graph[sourceOf(graph, node.operands[0])]);
        if (m_holdsWeights || (!weights && !looksUp))
            continue;
        const Node& input = graph[inputBehind(graph, node.operands[looksUp ? 1 : 1 - *weights])];
        if (!input.is<op::Parameter>() || input.shape.rank() <= (looksUp ? 0 : 1))
            continue;
        // Some models are written with the features first, and the batch last.
        const Dims& dims = input.shape.dims;
        return !looksUp && sumsOverFirstAxis(node, 1 - *weights)
                && graph.operandShape(node, 1 - *weights).dims[0] == dims[0]
            ? dims.back()
            : dims[0];
    }
    const auto first = std::ranges::find_if(graph.nodes, isBatched);
    return first == graph.nodes.end() ? 1 : first->shape.dims[0];
}

bool isProduct(const Node& node)
{
    return node.is<op::Dot>() || node.is<op::Convolution>();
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

bool appliesMicroscales(const Graph& graph, const Node& node)
{
    if (!computes(node, Function::Multiply))
        return false;
    const auto beforeWidening = [&](NodeId id) {
        while (isView(graph[id]) || (graph[id].is<op::Convert>() && !isFloat8(graph[id].shape.dtype)))
            id = graph[id].operands[0];
        return graph[id].shape.dtype;
    };
    return isPackable(beforeWidening(node.operands[0])) && beforeWidening(node.operands[1]) == DType::Float8E8M0Fnu;
}

DType productTypeOf(const Graph& graph, const Node& product)
{
    const auto isMicroscaled = [&](NodeId id) {
        while (isView(graph[id]))
            id = graph[id].operands[0];
        return appliesMicroscales(graph, graph[id]);
    };
    return std::ranges::all_of(product.operands, isMicroscaled) ? microscaledType
                                                                : graph.operandShape(product, 0).dtype;
}

} // namespace pga
