#include "core/graph/simplify/common_subexpressions.h"

#include "core/base/support/fingerprint.h"
#include "core/graph/ir/fields.h"
#include "core/graph/simplify/rewriter.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

namespace pga {
namespace {

template <typename Field>
void appendField(std::vector<std::int64_t>& numbers, Field& field)
{
    if constexpr (std::is_same_v<Field, double>) {
        numbers.push_back(std::bit_cast<std::int64_t>(field));
    } else if constexpr (std::is_same_v<Field, std::optional<Function>>) {
        numbers.push_back(field ? static_cast<std::int64_t>(*field) : -1);
    } else if constexpr (std::is_scalar_v<Field>) {
        numbers.push_back(static_cast<std::int64_t>(field));
    } else if constexpr (std::ranges::range<Field>) {
        numbers.push_back(std::ssize(field));
        for (auto& item : field)
            appendField(numbers, item);
    } else {
        for (const std::int64_t* number : numbersIn(field))
            numbers.push_back(*number);
    }
}

struct DefinitionHash {
    std::size_t operator()(const std::vector<std::int64_t>& numbers) const
    {
        return std::accumulate(numbers.begin(), numbers.end(), std::uint64_t{0}, mixInto);
    }
};

bool mayHaveATwin(const Node& node)
{
    return !node.is<op::Parameter>() && !node.is<op::Weights>() && !node.is<op::Random>() && !node.is<op::Opaque>()
        && !node.is<op::ExtraResult>() && !node.is<op::Barrier>();
}

/// For each operator, the first of the folded block that it lies in. It is invalid outside folded loops.
IdVector<SourceId, SourceId> foldedBlocksOf(const Graph& graph)
{
    IdVector<SourceId, SourceId> blocks;
    std::int64_t repeats = 1;
    SourceId block;
    for (const SourceId id : graph.sources.ids()) {
        if (std::exchange(repeats, graph.sources[id].repeats) != repeats)
            block = repeats > 1 ? id : SourceId();
        blocks.add(block);
    }
    return blocks;
}

} // namespace

std::vector<std::int64_t> definitionOf(Node node)
{
    const auto* elementwise = node.as<op::Elementwise>();
    if (elementwise && isCombiner(elementwise->function))
        std::ranges::sort(node.operands);
    std::vector numbers{static_cast<std::int64_t>(node.primitive.index()), static_cast<std::int64_t>(node.shape.dtype),
                        elementwise ? static_cast<std::int64_t>(elementwise->function) : 0};
    appendField(numbers, node.shape.dims);
    forEachField(node.primitive, [&](std::string_view /*key*/, auto& field) { appendField(numbers, field); });
    for (const NodeId operand : node.operands)
        numbers.push_back(operand.value);
    return numbers;
}

Graph mergeCommonSubexpressions(Graph graph, const std::stop_token& stop)
{
    const IdVector<SourceId, SourceId> blocks = foldedBlocksOf(graph);
    std::unordered_map<std::vector<std::int64_t>, NodeId, DefinitionHash> firsts;
    const auto rule = [&](Rewriter& rewriter, const Node& node) {
        if (!mayHaveATwin(node))
            return NodeId();
        NodeId& first = firsts[definitionOf(node)];
        // A node in a folded block stands for many values, so it serves no node outside that block.
        const SourceId block = first.valid() ? blocks[rewriter.graph()[first].source] : SourceId();
        if (!first.valid() || (block.valid() && block != blocks[node.source]))
            first = rewriter.copy(node);
        return first;
    };
    return Rewriter::apply(std::move(graph), rule, stop);
}

} // namespace pga
