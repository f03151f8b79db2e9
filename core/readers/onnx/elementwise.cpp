// Arithmetic, activations and casts.

#include "core/readers/onnx/site.h"

#include "core/readers/import/pointwise.h"
#include "core/readers/import/transcendentals.h"

#include <array>

namespace pga::onnx {
namespace {

using enum Function;

template <Function Applied>
NodeId unary(const Site& site)
{
    return site.graph.apply(Applied, {site.tensor(0)});
}

template <Function Applied>
NodeId binary(const Site& site)
{
    return site.graph.apply(Applied, {site.tensor(0), site.tensor(1)});
}

template <Function Applied>
NodeId variadic(const Site& site)
{
    NodeId result = site.tensor(0);
    for (std::size_t index = 1; index < site.inputs.size(); ++index)
        result = site.graph.apply(Applied, {result, site.tensor(index)});
    return result;
}

NodeId modulo(const Site& site)
{
    return site.flag("fmod") ? binary<Remainder>(site)
                             : pointwise::floorMod(site.graph, site.tensor(0), site.tensor(1));
}

NodeId clip(const Site& site)
{
    const auto bound = [&](std::string_view name, std::size_t input) -> std::optional<Composer::Term> {
        if (site.attribute(name))
            return site.real(name, 0);
        return site.has(input) ? std::optional(site.tensor(input)) : std::nullopt;
    };
    return pointwise::clamp(site.graph, site.tensor(0), bound("min", 1), bound("max", 2));
}

NodeId cast(const Site& site)
{
    return site.graph.convert(site.tensor(0), modelledType(site.graph, site.count("to")));
}

NodeId swish(const Site& site, double alpha)
{
    return scaled(site.graph, site.graph.apply(Silu, {scaled(site.graph, site.tensor(0), alpha)}), 1 / alpha);
}

NodeId shrink(const Site& site)
{
    Composer& graph = site.graph;
    const NodeId x = site.tensor(0);
    const NodeId shifted = graph.apply(Subtract, {x, scaled(graph, graph.apply(Sign, {x}), site.real("bias", 0))});
    return graph.apply(Select, {graph.apply(Greater, {graph.apply(Abs, {x}), site.real("lambd", 0.5)}), shifted, 0.0});
}

template <NodeId (*Compose)(Composer&, NodeId)>
NodeId composed(const Site& site)
{
    return Compose(site.graph, site.tensor(0));
}

Values dropout(const Site& site)
{
    Composer& graph = site.graph;
    const double ratio = site.knownNumber(1).value_or(0.5);
    if (!site.has(2) || site.knownNumber(2) == 0.0 || ratio == 0)
        return {site.tensor(0), site.wants(1) ? graph.splat(1, {DType::Bool, site.dims(0)}) : Value()};
    const auto [value, kept] = pointwise::dropout(graph, site.tensor(0), ratio);
    return {value, kept};
}

NodeId biasedGelu(const Site& site)
{
    return site.graph.apply(Gelu, {site.has(1) ? binary<Add>(site) : site.tensor(0)});
}

constexpr auto elementwiseImporters = std::to_array<Importer>({
    {"Add", binary<Add>},
    {"Sub", binary<Subtract>},
    {"Mul", binary<Multiply>},
    {"Div", binary<Divide>},
    {"Pow", binary<Power>},
    {"Mod", modulo},
    {"And", binary<And>},
    {"Or", binary<Or>},
    {"Xor", binary<Xor>},
    {"Not", unary<Not>},
    {"BitwiseAnd", binary<And>},
    {"BitwiseOr", binary<Or>},
    {"BitwiseXor", binary<Xor>},
    {"BitwiseNot", unary<Not>},
    {"BitShift",
     [](const Site& site) {
         return site.text("direction") == "LEFT" ? binary<ShiftLeft>(site) : binary<ShiftRightLogical>(site);
     }},
    {"Equal", binary<Equal>},
    {"Less", binary<Less>},
    {"LessOrEqual", binary<LessEqual>},
    {"Greater", binary<Greater>},
    {"GreaterOrEqual", binary<GreaterEqual>},
    {"Sum", variadic<Add>},
    {"Max", variadic<Maximum>},
    {"Min", variadic<Minimum>},
    {"Mean",
     [](const Site& site) {
         const NodeId sum = variadic<Add>(site);
         return scaled(site.graph, sum, 1 / static_cast<double>(site.inputs.size()));
     }},
    {"Where",
     [](const Site& site) { return site.graph.apply(Select, {site.tensor(0), site.tensor(1), site.tensor(2)}); }},
    {"Clip", clip},
    {"Cast", cast},
    {"BitCast", cast}, // It costs no more.
    {"CastLike", [](const Site& site) { return site.graph.convert(site.tensor(0), site.type(1)); }},

    {"Abs", unary<Abs>},
    {"Neg", unary<Negate>},
    {"Sign", unary<Sign>},
    {"Floor", unary<Floor>},
    {"Ceil", unary<Ceil>},
    {"Round", unary<Round>},
    {"Reciprocal", unary<Reciprocal>},
    {"Sqrt", unary<Sqrt>},
    {"Exp", unary<Exp>},
    {"Log", unary<Log>},
    {"Erf", unary<Erf>},
    {"Sin", unary<Sin>},
    {"Cos", unary<Cos>},
    {"Tan", unary<Tan>},
    {"Asin", composed<transcendentals::asin>},
    {"Acos", composed<transcendentals::acos>},
    {"Atan", unary<Atan>},
    {"Sinh", composed<transcendentals::sinh>},
    {"Cosh", composed<transcendentals::cosh>},
    {"Tanh", unary<Tanh>},
    {"Asinh", composed<transcendentals::asinh>},
    {"Acosh", composed<transcendentals::acosh>},
    {"Atanh", composed<transcendentals::atanh>},
    {"IsNaN", composed<pointwise::isNan>},
    {"IsInf", composed<pointwise::isInfinite>},

    {"Relu", unary<Relu>},
    {"Sigmoid", unary<Sigmoid>},
    {"Gelu", unary<Gelu>},
    {"Softplus", unary<Softplus>},
    {"Mish", unary<Mish>},
    {"LeakyRelu",
     [](const Site& site) { return pointwise::leakyRelu(site.graph, site.tensor(0), site.real("alpha", 0.01)); }},
    {"PRelu", [](const Site& site) { return pointwise::parametricRelu(site.graph, site.tensor(0), site.tensor(1)); }},
    {"Elu",
     [](const Site& site) { return pointwise::exponentialUnit(site.graph, site.tensor(0), {site.real("alpha", 1)}); }},
    {"Celu", [](const Site& site) { return pointwise::celu(site.graph, site.tensor(0), site.real("alpha", 1)); }},
    {"Selu",
     [](const Site& site) {
         return pointwise::exponentialUnit(
             site.graph, site.tensor(0),
             {site.real("alpha", pointwise::selu.alpha), site.real("gamma", pointwise::selu.scale)});
     }},
    {"ThresholdedRelu",
     [](const Site& site) { return pointwise::thresholded(site.graph, site.tensor(0), site.real("alpha", 1), 0); }},
    {"HardSigmoid",
     [](const Site& site) {
         return pointwise::hardSigmoid(site.graph, site.tensor(0), site.real("alpha", 0.2), site.real("beta", 0.5));
     }},
    {"HardSwish", composed<pointwise::hardSwish>},
    {"Softsign",
     [](const Site& site) {
         return site.graph.apply(Divide, {site.tensor(0), site.graph.apply(Add, {unary<Abs>(site), 1.0})});
     }},
    {"Swish", [](const Site& site) { return swish(site, site.real("alpha", 1)); }},
    {"Shrink", shrink},
    {"Dropout", dropout},

    {"ms:FastGelu", biasedGelu},
    {"ms:BiasGelu", biasedGelu},
    {"ms:BiasAdd", variadic<Add>},
    {"ms:QuickGelu", [](const Site& site) { return swish(site, site.real("alpha", 1.702)); }},
});

} // namespace

std::span<const Importer> elementwiseOperators()
{
    return elementwiseImporters;
}

} // namespace pga::onnx
