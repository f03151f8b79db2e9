#include "core/graph/ir/roles.h"
#include "core/graph/simplify/match.h"
#include "core/graph/simplify/rules.h"

#include <algorithm>

namespace pga::rules {
namespace {

constexpr std::size_t mostFactors = 8;

bool isAmong(std::size_t axis, const Axes& axes)
{
    return std::ranges::count(axes, axis) > 0;
}

/// The operands of a tree of multiplications that serves nothing else.
void collectFactors(const Rewriter& graph, NodeId id, std::vector<NodeId>& factors, std::size_t depth = 0)
{
    const Node& node = graph.graph()[id];
    if (!computes(node, Function::Multiply) || !graph.isUsedOnce(id) || depth + factors.size() >= mostFactors) {
        factors.push_back(id);
        return;
    }
    for (const NodeId operand : node.operands)
        collectFactors(graph, operand, factors, depth + 1);
}

/// The factors of a sum, dealt out to the two operands of a dot.
struct Sides {
    std::array<std::vector<NodeId>, 2> factors{};
    std::array<Axes, 2> axes{};
};

/// With the fewest elements in its operands together.
Sides smallestSidesOf(const Rewriter& graph, const std::vector<NodeId>& factors)
{
    const Dims dims = graph.dimsOf(factors.front());
    const auto sizeOf = [&](const Sides& sides) {
        return productOf(pick(dims, sides.axes[0])) + productOf(pick(dims, sides.axes[1]));
    };
    std::optional<Sides> best;
    for (unsigned onTheRight = 2; onTheRight < 1U << factors.size(); onTheRight += 2) {
        Sides sides;
        for (std::size_t index = 0; index < factors.size(); ++index)
            sides.factors[onTheRight >> index & 1U].push_back(factors[index]);
        sides.axes = {varyingAxesOf(graph, sides.factors[0]), varyingAxesOf(graph, sides.factors[1])};
        if (!best || sizeOf(sides) < sizeOf(*best))
            best = std::move(sides);
    }
    return std::move(best).value();
}

NodeId dotOf(Rewriter& graph, const Node& sum, const Sides& sides)
{
    const Axes& summed = std::get<op::Reduce>(sum.primitive).axes;
    // An axis that is summed and that one side lacks is repeated there.
    const auto axesOf = [&](std::size_t side) {
        const std::size_t rank = graph.dimsOf(sum.operands[0]).size();
        return otherAxes(rank, otherAxes(rank, sides.axes[side], summed));
    };
    const std::array axes{axesOf(0), axesOf(1)};
    std::array<NodeId, 2> operands;
    for (const std::size_t side : {0U, 1U}) {
        for (const NodeId factor : sides.factors[side]) {
            const NodeId own = alongOnly(graph, factor, axes[side]);
            operands[side] =
                operands[side].valid() ? graph.elementwise(Function::Multiply, {operands[side], own}) : own;
        }
    }
    op::Dot dot;
    Axes order;
    for (std::size_t left = 0; left < axes[0].size(); ++left) {
        const auto right = static_cast<std::size_t>(std::ranges::find(axes[1], axes[0][left]) - axes[1].begin());
        if (right == axes[1].size())
            continue;
        const bool isSummed = isAmong(axes[0][left], summed);
        (isSummed ? dot.lhsContracting : dot.lhsBatch).push_back(left);
        (isSummed ? dot.rhsContracting : dot.rhsBatch).push_back(right);
        if (!isSummed)
            order.push_back(axes[0][left]);
    }
    for (const std::size_t side : {0U, 1U})
        std::ranges::copy_if(axes[side], std::back_inserter(order),
                             [&](auto axis) { return !isAmong(axis, axes[1 - side]); });
    for (std::size_t& axis : order)
        axis -= static_cast<std::size_t>(std::ranges::count_if(summed, [&](std::size_t gone) { return gone < axis; }));
    return graph.broadcast(graph.dot(operands[0], operands[1], dot, sum.shape.dtype), sum.shape.dims, order);
}

/// `sidesThatReuse` says how many of the operands must have an axis of the result to themselves.
NodeId sumAsDot(Rewriter& graph, const Node& node, int sidesThatReuse)
{
    const auto* reduce = node.as<op::Reduce>();
    if (!reduce || reduce->combiner != Function::Add || !isFloat(node.shape.dtype))
        return {};
    NodeId product = node.operands[0];
    if (const Node& cast = graph.graph()[product]; cast.is<op::Convert>() && graph.isUsedOnce(product))
        product = cast.operands[0];
    std::vector<NodeId> factors;
    collectFactors(graph, product, factors);
    if (factors.size() < 2 || !isFloat(graph.typeOf(product)))
        return {};
    Sides sides = smallestSidesOf(graph, factors);
    const auto ownAxesOf = [&](std::size_t side) {
        Axes own = sides.axes[side];
        std::erase_if(own,
                      [&](auto axis) { return isAmong(axis, sides.axes[1 - side]) || isAmong(axis, reduce->axes); });
        return own;
    };
    const bool bothAreSummed = std::ranges::any_of(
        reduce->axes, [&](std::size_t axis) { return isAmong(axis, sides.axes[0]) && isAmong(axis, sides.axes[1]); });
    if (!bothAreSummed || (ownAxesOf(0).empty() ? 0 : 1) + (ownAxesOf(1).empty() ? 0 : 1) != sidesThatReuse)
        return {};
    // A dot has its left operand's axes first, so this order seldom needs a transpose.
    if (!ownAxesOf(1).empty() && ownAxesOf(1) < ownAxesOf(0))
        sides = {{sides.factors[1], sides.factors[0]}, {sides.axes[1], sides.axes[0]}};
    return dotOf(graph, node, sides);
}

} // namespace

NodeId transposeAsSwappedDot(Rewriter& graph, const Node& node)
{
    const auto* transpose = node.as<op::Transpose>();
    if (!transpose || !graph.graph()[node.operands[0]].is<op::Dot>() || !graph.isUsedOnce(node.operands[0]))
        return {};
    const Node product = graph.nodeOf(node.operands[0]);
    const auto& [lhsBatch, rhsBatch, lhsContracting, rhsContracting] = std::get<op::Dot>(product.primitive);
    const auto firstOfRhs = graph.dimsOf(product.operands[0]).size() - lhsContracting.size();
    Axes swapped = otherAxes(node.shape.rank(), {});
    std::rotate(swapped.begin() + std::ssize(lhsBatch), swapped.begin() + static_cast<std::ptrdiff_t>(firstOfRhs),
                swapped.end());
    if (swapped != transpose->permutation)
        return {};
    graph.resumeOperator(product.source);
    return graph.dot(product.operands[1], product.operands[0], {rhsBatch, lhsBatch, rhsContracting, lhsContracting},
                     node.shape.dtype);
}

NodeId sumOfProductsAsMatmul(Rewriter& graph, const Node& node)
{
    return sumAsDot(graph, node, 2);
}

NodeId sumOfProductsAsMatrixTimesVector(Rewriter& graph, const Node& node)
{
    return sumAsDot(graph, node, 1);
}

NodeId givenMatrixTimesVector(Rewriter& graph, const Node& node)
{
    const NodeId result = sumOfProductsAsMatrixTimesVector(graph, node);
    if (!result.valid())
        return {};
    const Node& dot = graph.graph()[graph.beneathViews(result)];
    const NodeId matrix = std::ranges::max(dot.operands, {}, [&](NodeId id) { return graph.elementsOf(id); });
    return graph.graph()[sourceOf(graph.graph(), matrix)].operands.empty() ? result : NodeId();
}

} // namespace pga::rules
