#include "core/readers/import/transcendentals.h"

#include <array>
#include <numbers>
#include <span>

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

/// By Horner's rule, from the highest power down.
NodeId polynomial(Composer& graph, NodeId x, std::initializer_list<double> coefficients)
{
    Composer::Term sum = *coefficients.begin();
    for (const double coefficient : std::span(coefficients).subspan(1))
        sum = graph.apply(Add, {graph.apply(Multiply, {x, sum}), coefficient});
    return std::get<NodeId>(sum);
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

/// The coefficients are those of Moshier's Cephes library, as XLA prints them.
NodeId erfcByPolynomials(Composer& graph, NodeId input)
{
    constexpr double underflow = -88.7228394;
    constexpr double lastCoefficient =
        0.563825965; // NOLINT(modernize-use-std-numbers): fitted, and only near 1/sqrt(pi)
    const NodeId x = graph.convert(input, DType::Float32);
    const NodeId size = graph.apply(Abs, {x});
    const NodeId square = graph.apply(Multiply, {x, x});
    const NodeId erf = graph.apply(Multiply,
                                   {x,
                                    polynomial(graph, square,
                                               {7.85386146e-05, -0.000801019371, 0.00518832775, -0.0268538129,
                                                0.112835854, -0.37612626, 1.12837911})});
    const NodeId nearZero = graph.apply(Subtract, {1.0, erf});

    const NodeId exponent = graph.apply(Negate, {graph.apply(Multiply, {x, x})});
    const NodeId decay =
        graph.apply(Multiply, {graph.apply(Exp, {exponent}), graph.apply(Divide, {1.0, graph.apply(Abs, {x})})});
    const NodeId inverse = graph.apply(Divide, {1.0, square});
    const NodeId factor = graph.apply(Select,
                                      {graph.apply(Less, {size, 2.0}),
                                       polynomial(graph, inverse,
                                                  {0.0232682, -0.138703942, 0.368742466, -0.582473278, 0.621000469,
                                                   -0.494451523, 0.340488, -0.274112701, lastCoefficient}),
                                       polynomial(graph, inverse,
                                                  {-10.477664, 12.9772, -7.49551868, 2.92101908, -1.01526523,
                                                   0.42184633, -0.282076746, std::numbers::inv_sqrtpi})});
    const NodeId tail =
        graph.apply(Select, {graph.apply(Less, {exponent, underflow}), 0.0, graph.apply(Multiply, {decay, factor})});
    const NodeId farOut = graph.apply(Select, {graph.apply(Less, {x, 0.0}), graph.apply(Subtract, {2.0, tail}), tail});
    return graph.convert(graph.apply(Select, {graph.apply(Less, {size, 1.0}), nearZero, farOut}), graph.typeOf(input));
}

/// Giles's two polynomials ("Approximating the erfinv function"), as XLA prints them: for the centre and for the tails.
NodeId inverseErf(Composer& graph, NodeId input)
{
    constexpr auto coefficients = std::to_array<std::pair<double, double>>({{2.81022636e-08, -0.000200214257},
                                                                            {3.43273939e-07, 0.000100950558},
                                                                            {-3.5233877e-06, 0.00134934322},
                                                                            {-4.39150654e-06, -0.00367342844},
                                                                            {0.00021858087, 0.00573950773},
                                                                            {-0.00125372503, -0.0076224613},
                                                                            {-0.00417768164, 0.00943887047},
                                                                            {0.246640727, 1.00167406},
                                                                            {1.50140941, 2.83297682}});
    const NodeId x = graph.convert(input, DType::Float32);
    const NodeId depth =
        graph.apply(Negate, {graph.apply(Log1p, {graph.apply(Multiply, {x, graph.apply(Negate, {x})})})});
    const NodeId isCentral = graph.apply(Less, {depth, 5.0});
    const NodeId shifted = graph.apply(
        Select,
        {isCentral, graph.apply(Subtract, {depth, 2.5}), graph.apply(Subtract, {graph.apply(Sqrt, {depth}), 3.0})});
    NodeId sum;
    for (const auto& [central, outer] : coefficients) {
        const NodeId coefficient = graph.apply(Select, {isCentral, central, outer});
        sum = sum.valid() ? graph.apply(Add, {coefficient, graph.apply(Multiply, {sum, shifted})}) : coefficient;
    }
    const NodeId pole = graph.apply(Multiply, {x, std::numeric_limits<double>::infinity()});
    const NodeId isPole = graph.apply(Equal, {graph.apply(Abs, {x}), 1.0});
    return graph.convert(graph.apply(Select, {isPole, pole, graph.apply(Multiply, {sum, x})}), graph.typeOf(input));
}

} // namespace pga::transcendentals
