#include "core/frontend/import/transcendentals.h"

#include <numbers>

namespace pga::transcendentals {
namespace {

using enum Function;

/// (exp(x) ± exp(-x)) / 2. The sign and the halving go into the exponents, where they cost nothing.
NodeId hyperbolic(Composer& graph, Function join, NodeId x)
{
    const auto halfExp = [&](NodeId exponent) {
        return graph.apply(Exp, {graph.apply(Subtract, {exponent, std::numbers::ln2})});
    };
    return graph.apply(join, {halfExp(x), halfExp(graph.apply(Multiply, {x, -1.0}))});
}

/// log(x + sqrt(x² ± 1))
NodeId inverseHyperbolic(Composer& graph, Function join, NodeId x)
{
    const NodeId root = graph.apply(Sqrt, {graph.apply(join, {graph.apply(Multiply, {x, x}), 1.0})});
    return graph.apply(Log, {graph.apply(Add, {x, root})});
}

} // namespace

NodeId sinh(Composer& graph, NodeId x)
{
    return hyperbolic(graph, Subtract, x);
}

NodeId cosh(Composer& graph, NodeId x)
{
    return hyperbolic(graph, Add, x);
}

NodeId asinh(Composer& graph, NodeId x)
{
    return inverseHyperbolic(graph, Add, x);
}

NodeId acosh(Composer& graph, NodeId x)
{
    return inverseHyperbolic(graph, Subtract, x);
}

NodeId atanh(Composer& graph, NodeId x)
{
    const NodeId above = graph.apply(Log1p, {x});
    const NodeId below = graph.apply(Log, {graph.apply(Add, {graph.apply(Multiply, {x, -1.0}), 1.0})});
    return graph.apply(Multiply, {graph.apply(Subtract, {above, below}), 0.5});
}

/// atan(x / sqrt(1 - x²))
NodeId asin(Composer& graph, NodeId x)
{
    const NodeId rest = graph.apply(Add, {graph.apply(Multiply, {graph.apply(Multiply, {x, x}), -1.0}), 1.0});
    return graph.apply(Atan, {graph.apply(Multiply, {x, graph.apply(Rsqrt, {rest})})});
}

NodeId acos(Composer& graph, NodeId x)
{
    return graph.apply(Subtract, {std::numbers::pi / 2, asin(graph, x)});
}

} // namespace pga::transcendentals
