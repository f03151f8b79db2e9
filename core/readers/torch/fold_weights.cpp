#include "core/readers/torch/fold_weights.h"

#include <algorithm>

namespace pga::torch {
namespace {

/// A folded value may outgrow the weights that it is made from, up to this size.
constexpr std::int64_t smallBytes = std::int64_t{1} << 20;

bool mayFold(const Graph& graph, const Node& node)
{
    if (node.is<op::Convert>()) {
        const DType from = graph.operandShape(node, 0).dtype;
        return from == DType::Bool || sizeOf(from) > 1;
    }
    return !node.is<op::Parameter>() && !node.is<op::Random>() && !node.is<op::Dot>() && !node.is<op::Convolution>()
        && !node.is<op::Opaque>();
}

} // namespace

void foldWeights(Graph& graph)
{
    // The bytes of weights that a value is made from; nothing if it is made from more than constants.
    IdVector<NodeId, std::optional<std::int64_t>> weightBytes;
    for (Node& node : graph.nodes) {
        std::optional<std::int64_t> bytes = mayFold(graph, node) ? std::optional<std::int64_t>(0) : std::nullopt;
        for (const NodeId operand : node.operands)
            bytes = bytes && weightBytes[operand] ? std::optional(saturatingSum(*bytes, *weightBytes[operand]))
                                                  : std::nullopt;
        const std::int64_t own = bytesOf(node.shape).value;
        if (bytes > 0 && !isView(node) && own <= std::max(*bytes, smallBytes))
            node = {op::Weights{graph.sources[node.source].name}, node.shape, {}, node.source};
        weightBytes.add(node.is<op::Weights>() ? own : bytes);
    }
}

} // namespace pga::torch
