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

NodeId erfc(Composer& graph, NodeId x)
{
    return graph.apply(Subtract, {1.0, graph.apply(Erf, {x})});
}

/// Winitzki's closed form is good to 0.2%, and one step of Newton's method makes that about 1e-5.
NodeId inverseErf(Composer& graph, NodeId x)
{
    constexpr double shape = 0.147;
    const auto square = [&](NodeId value) { return graph.apply(Multiply, {value, value}); };
    const NodeId logarithm = graph.apply(Log1p, {graph.apply(Negate, {square(x)})});
    const NodeId centre = graph.apply(Add, {graph.apply(Multiply, {logarithm, 0.5}), 2 / (std::numbers::pi * shape)});
    const NodeId root =
        graph.apply(Sqrt, {graph.apply(Subtract, {square(centre), graph.apply(Multiply, {logarithm, 1 / shape})})});
    const NodeId guess =
        graph.apply(Multiply, {graph.apply(Sign, {x}), graph.apply(Sqrt, {graph.apply(Subtract, {root, centre})})});
    const NodeId excess = graph.apply(Subtract, {graph.apply(Erf, {guess}), x});
    const NodeId step = graph.apply(Multiply, {excess, graph.apply(Exp, {square(guess)})});
    return graph.apply(Subtract, {guess, graph.apply(Multiply, {step, 0.5 / std::numbers::inv_sqrtpi})});
}

} // namespace pga::transcendentals
