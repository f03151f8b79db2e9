#include "core/readers/import/pointwise.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/arrays.h"

namespace pga::pointwise {
namespace {

using enum Function;

NodeId whereNegative(Composer& graph, NodeId x, NodeId replacement)
{
    return graph.apply(Select, {graph.apply(Less, {x, 0.0}), replacement, x});
}

} // namespace

NodeId floorMod(Composer& graph, NodeId dividend, NodeId divisor)
{
    const NodeId remainder = graph.apply(Remainder, {dividend, divisor});
    if (rangeOf(graph.typeOf(dividend)).lowest == 0)
        return remainder;
    return graph.apply(Remainder, {graph.apply(Add, {remainder, divisor}), divisor});
}

NodeId clamp(Composer& graph, NodeId x, std::optional<Composer::Term> low, std::optional<Composer::Term> high)
{
    if (low && high)
        return graph.apply(Clamp, {*low, x, *high});
    if (low)
        return graph.apply(Maximum, {x, *low});
    return high ? graph.apply(Minimum, {x, *high}) : x;
}

NodeId isNan(Composer& graph, NodeId x)
{
    return graph.apply(NotEqual, {x, x});
}

NodeId isInfinite(Composer& graph, NodeId x)
{
    return graph.apply(Equal, {graph.apply(Abs, {x}), std::numeric_limits<double>::infinity()});
}

NodeId leakyRelu(Composer& graph, NodeId x, double slope)
{
    return graph.apply(slope <= 1 ? Maximum : Minimum, {x, scaled(graph, x, slope)});
}

NodeId parametricRelu(Composer& graph, NodeId x, NodeId slopes)
{
    return whereNegative(graph, x, graph.apply(Multiply, {x, slopes}));
}

NodeId thresholded(Composer& graph, NodeId x, double threshold, double otherwise)
{
    return graph.apply(Select, {graph.apply(Greater, {x, threshold}), x, otherwise});
}

NodeId hardSigmoid(Composer& graph, NodeId x, double slope, double offset)
{
    return graph.apply(Clamp, {0.0, graph.apply(Add, {scaled(graph, x, slope), offset}), 1.0});
}

NodeId hardSwish(Composer& graph, NodeId x)
{
    return graph.apply(Multiply, {x, hardSigmoid(graph, x)});
}

NodeId exponentialUnit(Composer& graph, NodeId x, const ExponentialUnit& unit)
{
    const NodeId below = scaled(graph, graph.apply(Expm1, {scaled(graph, x, unit.inputScale)}), unit.alpha);
    return scaled(graph, whereNegative(graph, x, below), unit.scale);
}

NodeId celu(Composer& graph, NodeId x, double alpha)
{
    return exponentialUnit(graph, x, {.alpha = alpha, .inputScale = 1 / alpha});
}

Dropped dropout(Composer& graph, NodeId x, double ratio)
{
    const NodeId kept = graph.apply(GreaterEqual, {graph.random(graph.shapeOf(x)), ratio});
    return {graph.apply(Select, {kept, scaled(graph, x, 1 / (1 - ratio)), 0.0}), kept};
}

} // namespace pga::pointwise
