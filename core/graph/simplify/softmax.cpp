#include "core/graph/ir/arithmetic.h"
#include "core/graph/ir/roles.h"
#include "core/graph/simplify/match.h"
#include "core/graph/simplify/rules.h"

#include <algorithm>

// Whoever wrote it, the other rules leave a softmax as
//
//     e = exp(x - max(x))    p = e * (1 / sum(e))
namespace pga::rules {
namespace {

/// Deferring a division copies the values, so the keys have to outnumber their features by this much.
constexpr std::int64_t keysForEachFeature = 8;

/// A value for each row, broadcast back along the `axes` that the pattern finds reduced.
template <typename Pattern>
auto inEachRow(const Axes& axes, Pattern pattern)
{
    return [=, &axes](const Rewriter& graph, NodeId id) {
        const Node& node = graph.graph()[id];
        const auto* spread = node.as<op::Broadcast>();
        if (!spread || !std::ranges::is_sorted(spread->axes) || !match::reshaped(pattern)(graph, node.operands[0]))
            return false;
        const auto isReduced = [&](std::size_t axis) { return std::ranges::count(axes, axis) > 0; };
        return std::ranges::none_of(spread->axes, isReduced) && axes.back() < node.shape.rank()
            && graph.elementsOf(node.operands[0]) * productOf(pick(node.shape.dims, axes)) == node.shape.elements();
    };
}

/// e * (1 / sum(e)), where the sum may have a floor.
struct Normalised {
    NodeId terms;
    Axes axes{};
    std::optional<double> floor{};
};

std::optional<Normalised> asNormalised(const Rewriter& graph, NodeId id)
{
    using namespace match;
    Normalised found;
    NodeId summed;
    double floor = 0;
    const auto sum = reductionOf(Function::Add, found.axes, any(summed));
    const auto isDividedBy = [&](const auto& divisor) {
        const auto inverse = inEachRow(found.axes, of(Function::Reciprocal, reshaped(divisor)));
        return of(Function::Multiply, any(found.terms), inverse)(graph, id) && summed == found.terms;
    };
    if (isDividedBy(sum))
        return found;
    if (!isDividedBy(of(Function::Maximum, sum, number(floor))))
        return std::nullopt;
    found.floor = floor;
    return found;
}

/// Whether `guard` is true in just the rows of `x` that are all minus infinity.
bool findsMaskedRows(const Rewriter& graph, NodeId guard, NodeId x, const Axes& axes)
{
    using namespace match;
    NodeId tested;
    Axes reduced;
    const auto isMasked = reshaped(of(Function::Equal, any(tested), exactly(identityOf(Function::Maximum, {}))));
    const auto isKept = reshaped(of(Function::Not, isMasked));
    return (inEachRow(reduced, reductionOf(Function::And, reduced, isMasked))(graph, guard)
            || inEachRow(reduced, of(Function::Not, reductionOf(Function::Or, reduced, isKept)))(graph, guard))
        && reduced == axes && beneathReshapes(graph, tested) == beneathReshapes(graph, x);
}

} // namespace

// PyTorch's attention gives zeros for a row that is all masked, and its exporters test every element for that. With a
// finite maximum, such a row's exponentials are zeros. Any other row's sum is at least 1.
NodeId guardForEachRow(Rewriter& graph, const Node& node)
{
    using namespace match;
    using enum Function;
    if (!computes(node, Select) || graph.uniformValueOf(node.operands[1]) != 0)
        return {};
    const NodeId shares = node.operands[2];
    const std::optional<Normalised> softmax = asNormalised(graph, shares);
    NodeId x;
    NodeId highestOf;
    Axes axes;
    if (!softmax
        || !of(Exp, of(Subtract, any(x), inEachRow(axes, reductionOf(Maximum, axes, any(highestOf)))))(graph,
                                                                                                       softmax->terms)
        || highestOf != x || axes != softmax->axes)
        return {};
    const Node& guard = graph.graph()[node.operands[0]];
    const bool findsNans = computes(guard, NotEqual) && guard.operands == std::vector{shares, shares};
    if (!findsNans && !findsMaskedRows(graph, node.operands[0], x, axes))
        return {};
    const auto withFloor = [&](NodeId terms, Function combiner, double floor) {
        const NodeId each = graph.with(graph.reduce(terms, combiner, axes), Maximum, floor);
        return graph.broadcast(each, node.shape.dims, otherAxes(node.shape.rank(), axes));
    };
    graph.resumeOperator(graph.graph()[shares].source);
    const NodeId shifted = graph.elementwise(Subtract, {x, withFloor(x, Maximum, rangeOf(graph.typeOf(x)).lowest)});
    const NodeId powers = graph.elementwise(Exp, {shifted});
    return graph.elementwise(Divide, {powers, withFloor(powers, Add, 1)});
}

// A column of ones beside the values makes the matmul give the sums too. So the softmax has one pass less over the
// scores, and the division is over as many elements as the result has.
NodeId deferredDivision(Rewriter& graph, const Node& node)
{
    const auto* dot = node.as<op::Dot>();
    for (std::size_t side = 0; dot != nullptr && side < 2; ++side) {
        const NodeId values = node.operands[1 - side];
        const Dims dims = graph.dimsOf(values);
        const Axes& contracting = side == 0 ? dot->rhsContracting : dot->lhsContracting;
        const Axes features = otherAxes(dims.size(), side == 0 ? dot->rhsBatch : dot->lhsBatch, contracting);
        const std::int64_t keys = productOf(pick(dims, contracting));
        const NodeId shares = sourceOf(graph.graph(), node.operands[side]);
        const std::optional<Normalised> softmax = asNormalised(graph, shares);
        if (!softmax || features.size() != 1 || keys != productOf(pick(graph.dimsOf(shares), softmax->axes))
            || keys < keysForEachFeature * dims[features[0]]
            || graph.elementsOf(shares) < keysForEachFeature * graph.elementsOf(values))
            continue;
        const Scaled operand = withoutScale(graph, node, side);
        if (!operand.isOnlyUse)
            continue;
        Node wider = node;
        const std::size_t axis = side == 0 ? node.shape.rank() - 1 : dot->lhsBatch.size();
        const std::int64_t count = wider.shape.dims[axis]++;
        wider.operands[side] = operand.values;
        wider.operands[1 - side] = graph.padAlong(values, features[0], {0, 1, 0}, 1);
        const NodeId both = graph.copy(std::move(wider));

        graph.resumeOperator(graph.graph()[shares].source);
        NodeId sums = graph.sliceAlong(both, axis, {count, count + 1});
        sums = softmax->floor ? graph.with(sums, Function::Maximum, *softmax->floor) : sums;
        const NodeId inverses = graph.broadcast(graph.elementwise(Function::Reciprocal, {sums}), node.shape.dims,
                                                otherAxes(node.shape.rank(), {}));
        return graph.elementwise(Function::Multiply, {graph.sliceAlong(both, axis, {0, count}), inverses});
    }
    return {};
}

} // namespace pga::rules
