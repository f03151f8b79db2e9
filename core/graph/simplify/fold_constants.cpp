#include "core/graph/simplify/fold_constants.h"

#include "core/graph/ir/roles.h"
#include "core/graph/simplify/rewriter.h"

#include <algorithm>

namespace pga {
namespace {

/// A folded value may outgrow the weights that it is made from, up to this size.
constexpr std::int64_t smallConstantBytes = std::int64_t{1} << 20;
constexpr std::int64_t largestGatheredBytes = 256 * smallConstantBytes;

/// What goes into a constant.
struct Ingredients {
    std::int64_t weightBytes = 0;
    std::int64_t steps = 0; ///< Elementwise ones. Anything heavier counts as too many.
    bool hasProduct = false;
    bool isQuantised = false;
};

class Folder {
public:
    NodeId rewrite(Rewriter& graph, const Node& node)
    {
        const NodeId id = graph.copy(node);
        if (!graph.isConstant(id))
            return id;
        const Ingredients made = ingredientsOf(graph, node);
        const NodeId result = isWorthFolding(graph, node, made) ? graph.stored(id) : id;
        m_ingredients[result] = result == id ? made : ingredientsOf(graph, graph.graph()[result]);
        return result;
    }

private:
    Ingredients ingredientsOf(const Rewriter& graph, const Node& node)
    {
        const DType type = node.shape.dtype;
        if (node.is<op::Weights>())
            return {.weightBytes = bytesOf(node.shape).value, .isQuantised = sizeOf(type) == 1 && type != DType::Bool};
        const bool isOneStep = isPointwise(node) || node.is<op::Iota>();
        Ingredients all{.steps = isOneStep ? 1 : maxRepeatedSteps + 1, .hasProduct = isProduct(node)};
        if (isView(node) || node.is<op::Splat>())
            all.steps = 0;
        for (const NodeId operand : node.operands) {
            const Ingredients& own = m_ingredients[operand];
            all = {saturatingSum(all.weightBytes, own.weightBytes), saturatingSum(all.steps, own.steps),
                   all.hasProduct || own.hasProduct, all.isQuantised || own.isQuantised};
        }
        return graph.graph().sources[node.source].repeats > 1 ? Ingredients{.hasProduct = true} : all;
    }

    static bool isWorthFolding(const Rewriter& graph, const Node& node, const Ingredients& made)
    {
        const bool widens = node.is<op::Convert>() && isFloat(graph.typeOf(node.operands[0]))
            && sizeOf(node.shape.dtype) > sizeOf(graph.typeOf(node.operands[0]));
        if (node.operands.empty() || isView(node) || widens || made.hasProduct
            || (made.weightBytes == 0 && made.steps <= maxRepeatedSteps))
            return false;
        // A gather reads as many bytes as its result has, and in shorter runs.
        if (node.is<op::Gather>())
            return bytesOf(node.shape).value <= largestGatheredBytes;
        return bytesOf(node.shape).value <= std::max(made.weightBytes, made.isQuantised ? 0 : smallConstantBytes);
    }

    std::map<NodeId, Ingredients> m_ingredients;
};

} // namespace

Graph foldConstants(Graph graph, const std::stop_token& stop)
{
    Folder folder;
    return Rewriter::apply(
        std::move(graph), [&](Rewriter& rewriter, const Node& node) { return folder.rewrite(rewriter, node); }, stop);
}

} // namespace pga
