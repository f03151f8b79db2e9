// Arithmetic, comparisons, activations and casts.

#include "core/readers/torch/call.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/pointwise.h"
#include "core/readers/import/transcendentals.h"

#include <array>
#include <cmath>
#include <numbers>

namespace pga::torch {
namespace {

using enum Function;

constexpr double infinity = std::numeric_limits<double>::infinity();

template <Function Applied>
NodeId unary(const Call& call)
{
    return call.graph.apply(Applied, {call.cast()});
}

template <NodeId (*Compose)(Composer&, NodeId)>
NodeId composed(const Call& call)
{
    return Compose(call.graph, call.cast());
}

/// Rounding leaves whole numbers as they are.
template <Function Applied>
NodeId rounding(const Call& call)
{
    return isFloat(call.dtype()) ? unary<Applied>(call) : call.input();
}

template <Function Applied>
NodeId binary(const Call& call)
{
    return call.graph.apply(Applied, {call.operand("self", call.dtype()), call.operand("other", call.dtype())});
}

/// The type in which two operands are compared: a float before an integer, and then the wider.
DType comparedType(const Call& call)
{
    const DType left = call.graph.typeOf(call.input());
    if (!call.optional("other").valid()) {
        const double number = call.number("other", 0);
        return isFloat(left) || converted(number, left) == number ? left : DType::Float32;
    }
    const DType right = call.graph.typeOf(call.tensor("other"));
    if (isFloat(left) != isFloat(right))
        return isFloat(left) ? left : right;
    return call.graph.rankOf(call.tensor("other")) == 0 && left != DType::Bool ? left : std::max(left, right);
}

template <Function Applied>
NodeId comparison(const Call& call)
{
    const DType dtype = comparedType(call);
    return call.graph.apply(Applied, {call.operand("self", dtype), call.operand("other", dtype)});
}

/// `first` ± alpha × `second`
NodeId withAlpha(const Call& call, Function function, std::string_view first, std::string_view second)
{
    const NodeId left = call.operand(first, call.dtype());
    return call.graph.apply(function,
                            {left, scaled(call.graph, call.operand(second, call.dtype()), call.number("alpha", 1))});
}

NodeId truncated(Composer& graph, NodeId x)
{
    return isFloat(graph.typeOf(x))
        ? graph.apply(Multiply, {graph.apply(Sign, {x}), graph.apply(Floor, {graph.apply(Abs, {x})})})
        : x;
}

NodeId divide(const Call& call)
{
    Composer& graph = call.graph;
    const std::string_view mode = call.type == "floor_divide" ? "floor" : call.text("rounding_mode");
    if (mode.empty())
        return binary<Divide>(call);
    const DType dtype = isFloat(call.dtype()) ? call.dtype() : DType::Float32;
    const NodeId quotient = graph.apply(Divide, {call.operand("self", dtype), call.operand("other", dtype)});
    return mode == "floor" ? graph.apply(Floor, {quotient}) : truncated(graph, quotient);
}

NodeId power(const Call& call)
{
    return call.graph.apply(Power, {call.operand("self", call.dtype()), call.operand("exponent", call.dtype())});
}

NodeId modulo(const Call& call)
{
    const NodeId dividend = call.operand("self", call.dtype());
    return pointwise::floorMod(call.graph, dividend, call.operand("other", call.dtype()));
}

NodeId clamp(const Call& call)
{
    const auto bound = [&](std::string_view name) {
        return call.has(name) ? std::optional<Composer::Term>(call.operand(name, call.dtype())) : std::nullopt;
    };
    const NodeId input = call.cast();
    const std::optional<Composer::Term> low = bound("min");
    return pointwise::clamp(call.graph, input, low, bound("max"));
}

NodeId where(const Call& call)
{
    return call.graph.apply(Select,
                            {call.input(), call.operand("self", call.dtype()), call.operand("other", call.dtype())});
}

NodeId maskedFill(const Call& call)
{
    return call.graph.apply(Select, {call.tensor("mask"), call.operand("value", call.dtype()), call.input()});
}

/// self + value × (tensor1 × or ÷ tensor2)
template <Function Inner>
NodeId addCombined(const Call& call)
{
    const NodeId term = call.graph.apply(Inner, {call.operand("tensor1", call.dtype()), call.tensor("tensor2")});
    return call.graph.apply(Add, {call.cast(), scaled(call.graph, term, call.number("value", 1))});
}

NodeId interpolateLinearly(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId span = graph.apply(Subtract, {call.operand("end", call.dtype()), call.input()});
    return graph.apply(Add, {call.cast(), graph.apply(Multiply, {span, call.operand("weight", call.dtype())})});
}

NodeId withoutNans(const Call& call)
{
    Composer& graph = call.graph;
    const auto [lowest, highest] = rangeOf(call.dtype());
    const NodeId finite =
        graph.apply(Clamp, {call.number("neginf", lowest), call.input(), call.number("posinf", highest)});
    return graph.apply(Select, {pointwise::isNan(graph, call.input()), call.number("nan", 0), finite});
}

NodeId exponentialUnit(const Call& call)
{
    return pointwise::exponentialUnit(
        call.graph, call.input(), {call.number("alpha", 1), call.number("scale", 1), call.number("input_scale", 1)});
}

NodeId softplus(const Call& call)
{
    const double beta = call.number("beta", 1);
    return scaled(call.graph, call.graph.apply(Softplus, {scaled(call.graph, call.input(), beta)}), 1 / beta);
}

NodeId parametricRelu(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId slopes = call.tensor("weight");
    const bool isPerChannel = graph.rankOf(slopes) == 1 && call.rank() > 1;
    return pointwise::parametricRelu(graph, call.input(),
                                     isPerChannel ? graph.broadcast(slopes, call.dims(), {1}) : slopes);
}

NodeId gatedLinearUnit(const Call& call)
{
    Composer& graph = call.graph;
    const std::size_t axis = call.axis("dim", -1);
    const std::int64_t half = call.dims()[axis] / 2;
    return graph.apply(Multiply,
                       {graph.sliceAlong(call.input(), axis, {0, half, 1}),
                        graph.apply(Sigmoid, {graph.sliceAlong(call.input(), axis, {half, 2 * half, 1})})});
}

Nodes dropout(const Call& call)
{
    Composer& graph = call.graph;
    if (!call.flag("train", true) || call.number("p", 0) == 0)
        return {call.input(), graph.splat(1, {DType::Bool, call.dims()})};
    const auto [value, kept] = pointwise::dropout(graph, call.input(), call.number("p", 0));
    return {value, kept};
}

/// `self` only lends its shape.
NodeId overwritten(const Call& call)
{
    return call.graph.broadcastTo(call.operand(call.has("src") ? "src" : "value", call.dtype()), call.shape().dims);
}

constexpr auto elementwiseImporters = std::to_array<Importer>({
    {"add", [](const Call& call) { return withAlpha(call, Add, "self", "other"); }},
    {"sub subtract", [](const Call& call) { return withAlpha(call, Subtract, "self", "other"); }},
    {"rsub", [](const Call& call) { return withAlpha(call, Subtract, "other", "self"); }},
    {"mul multiply", binary<Multiply>},
    {"div divide true_divide floor_divide", divide},
    {"fmod", binary<Remainder>},
    {"remainder", modulo},
    {"pow", power},
    {"square", [](const Call& call) { return call.graph.apply(Multiply, {call.cast(), call.input()}); }},
    {"atan2 arctan2", binary<Atan2>},
    {"maximum fmax", binary<Maximum>},
    {"minimum fmin", binary<Minimum>},
    {"and bitwise_and logical_and", binary<And>},
    {"or bitwise_or logical_or", binary<Or>},
    {"xor bitwise_xor logical_xor", binary<Xor>},
    {"bitwise_not logical_not", unary<Not>},
    {"lshift bitwise_left_shift", binary<ShiftLeft>},
    {"rshift bitwise_right_shift", binary<ShiftRightArithmetic>},
    {"eq", comparison<Equal>},
    {"ne not_equal", comparison<NotEqual>},
    {"lt less", comparison<Less>},
    {"le less_equal", comparison<LessEqual>},
    {"gt greater", comparison<Greater>},
    {"ge greater_equal", comparison<GreaterEqual>},
    {"clamp clip clamp_min clamp_max", clamp},
    {"where", where},
    {"masked_fill", maskedFill},
    {"addcmul", addCombined<Multiply>},
    {"addcdiv", addCombined<Divide>},
    {"lerp", interpolateLinearly},
    {"nan_to_num", withoutNans},
    {"_to_copy clone lift_fresh_copy conj_physical _conj_physical quantized_decomposed.convert_element_type", [](const Call& call) { return call.cast(); }},
    {"copy fill", overwritten},

    {"abs absolute", unary<Abs>},
    {"neg negative", unary<Negate>},
    {"sign sgn", unary<Sign>},
    {"floor", rounding<Floor>},
    {"ceil", rounding<Ceil>},
    {"round", rounding<Round>},
    {"trunc fix", composed<truncated>},
    {"frac", [](const Call& call) { return call.graph.apply(Remainder, {call.input(), 1.0}); }},
    {"reciprocal", unary<Reciprocal>},
    {"sqrt", unary<Sqrt>},
    {"rsqrt", unary<Rsqrt>},
    {"exp", unary<Exp>},
    {"exp2", [](const Call& call) { return call.graph.apply(Exp, {scaled(call.graph, call.cast(), std::numbers::ln2)}); }},
    {"expm1", unary<Expm1>},
    {"log", unary<Log>},
    {"log1p", unary<Log1p>},
    {"log2", [](const Call& call) { return scaled(call.graph, unary<Log>(call), std::numbers::log2e); }},
    {"log10", [](const Call& call) { return scaled(call.graph, unary<Log>(call), std::numbers::log10e); }},
    {"erf", unary<Erf>},
    {"erfc", composed<transcendentals::erfc>},
    {"erfinv", composed<transcendentals::inverseErf>},
    {"sin", unary<Sin>},
    {"cos", unary<Cos>},
    {"tan", unary<Tan>},
    {"asin", composed<transcendentals::asin>},
    {"acos", composed<transcendentals::acos>},
    {"atan", unary<Atan>},
    {"sinh", composed<transcendentals::sinh>},
    {"cosh", composed<transcendentals::cosh>},
    {"tanh", unary<Tanh>},
    {"asinh", composed<transcendentals::asinh>},
    {"acosh", composed<transcendentals::acosh>},
    {"atanh", composed<transcendentals::atanh>},
    {"isnan", [](const Call& call) { return pointwise::isNan(call.graph, call.input()); }},
    {"isinf", [](const Call& call) { return pointwise::isInfinite(call.graph, call.input()); }},
    {"isneginf", [](const Call& call) { return call.graph.apply(Equal, {call.input(), -infinity}); }},
    {"isposinf", [](const Call& call) { return call.graph.apply(Equal, {call.input(), infinity}); }},
    {"isfinite", [](const Call& call) { return call.graph.apply(IsFinite, {call.input()}); }},

    {"relu", unary<Relu>},
    {"relu6", [](const Call& call) { return call.graph.apply(Clamp, {0.0, call.input(), 6.0}); }},
    {"hardtanh", [](const Call& call) { return call.graph.apply(Clamp, {call.number("min_val", -1), call.input(), call.number("max_val", 1)}); }},
    {"sigmoid", unary<Sigmoid>},
    {"gelu", unary<Gelu>},
    {"silu", unary<Silu>},
    {"mish", unary<Mish>},
    {"softplus", softplus},
    {"log_sigmoid log_sigmoid_forward", [](const Call& call) { return call.graph.apply(Negate, {call.graph.apply(Softplus, {unary<Negate>(call)})}); }},
    {"leaky_relu", [](const Call& call) { return pointwise::leakyRelu(call.graph, call.input(), call.number("negative_slope", 0.01)); }},
    {"prelu _prelu_kernel", parametricRelu},
    {"elu", exponentialUnit},
    {"celu", [](const Call& call) { return pointwise::celu(call.graph, call.input(), call.number("alpha", 1)); }},
    {"selu", [](const Call& call) { return pointwise::exponentialUnit(call.graph, call.input(), pointwise::selu); }},
    {"hardsigmoid", [](const Call& call) { return pointwise::hardSigmoid(call.graph, call.input()); }},
    {"hardswish", composed<pointwise::hardSwish>},
    {"threshold", [](const Call& call) { return pointwise::thresholded(call.graph, call.input(), call.number("threshold", 0), call.number("value", 0)); }},
    {"glu", gatedLinearUnit},
    {"dropout native_dropout feature_dropout alpha_dropout", dropout},
});

} // namespace

std::span<const Importer> elementwiseOperators()
{
    return elementwiseImporters;
}

} // namespace pga::torch
