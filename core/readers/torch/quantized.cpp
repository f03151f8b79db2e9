// Quantisation. Trainium multiplies floats, so a quantised matmul is a float one after a conversion.

#include "core/readers/torch/call.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/layers.h"

#include <array>
#include <cmath>

namespace pga::torch {
namespace {

using enum Function;

/// The sizes under which an input and its scales broadcast together.
struct ScaleLayout {
    Dims values;
    Dims scales;
};

/// There is one scale for all, for each place along `axis`, or for each run of the last axis: a token, or a group.
ScaleLayout scaleLayoutOf(const Call& call)
{
    const NodeId scales = call.optional(call.has("scales") ? "scales" : "scale");
    const std::int64_t count = scales.valid() ? call.graph.elementsOf(scales) : 1;
    Dims dims = call.dims();
    if (count == 1)
        return {dims, {}};
    if (call.has("axis"))
        return {dims, withAxis(Dims(call.rank() - call.axis("axis") - 1, 1), 0, count)};
    call.graph.require(count > 0 && productOf(dims) >= count, "the scales do not fit the input");
    const std::int64_t run = productOf(dims) / count;
    if (run != dims.back()) {
        dims.back() /= run;
        dims.push_back(run);
    }
    Dims ofScales = dims;
    ofScales.back() = 1;
    return {dims, ofScales};
}

/// A number or a tensor. The operators differ in whether its name is a plural.
Composer::Term scaleTerm(const Call& call, const std::string& name, const ScaleLayout& layout)
{
    const NodeId tensor = call.optional(call.has(name) ? name : name + "s");
    return tensor.valid() ? Composer::Term(call.graph.reshape(tensor, layout.scales)) : call.number(name, 0);
}

/// `values` with the zero point added or taken away.
NodeId shiftedByZeroPoint(const Call& call, Function function, NodeId values, const ScaleLayout& layout)
{
    const Composer::Term zeroPoint = scaleTerm(call, "zero_point", layout);
    return zeroPoint == Composer::Term(0.0) ? values : call.graph.apply(function, {values, zeroPoint});
}

/// The input's levels, still in floats.
NodeId levelsOf(const Call& call, const ScaleLayout& layout)
{
    Composer& graph = call.graph;
    const NodeId steps =
        graph.apply(Divide, {graph.reshape(call.input(), layout.values), scaleTerm(call, "scale", layout)});
    const NodeId levels = shiftedByZeroPoint(call, Add, graph.apply(Round, {steps}), layout);
    const ScaleLayout forAll{};
    return graph.apply(Clamp, {scaleTerm(call, "quant_min", forAll), levels, scaleTerm(call, "quant_max", forAll)});
}

NodeId valuesOfLevels(const Call& call, NodeId levels, const ScaleLayout& layout)
{
    return call.graph.apply(Multiply,
                            {shiftedByZeroPoint(call, Subtract, levels, layout), scaleTerm(call, "scale", layout)});
}

NodeId dequantize(const Call& call)
{
    const ScaleLayout layout = scaleLayoutOf(call);
    return valuesOfLevels(call, call.graph.reshape(call.cast(), layout.values), layout);
}

Nodes fakeQuantize(const Call& call)
{
    const ScaleLayout layout = scaleLayoutOf(call);
    return {valuesOfLevels(call, levelsOf(call, layout), layout)};
}

/// The axes over which one scale is chosen.
Axes observedAxes(const Call& call)
{
    return call.type.find("per_token") != std::string_view::npos ? Axes{call.axis("dim", -1)} : call.axes();
}

/// The levels of int8 are for the operators that state none.
std::pair<double, double> levelRangeOf(const Call& call)
{
    const auto [lowest, highest] = rangeOf(DType::Int8);
    return {call.number("quant_min", lowest), call.number("quant_max", highest)};
}

/// The scale and the zero point with which the levels span the input's values, and zero.
Nodes chooseAffine(const Call& call)
{
    Composer& graph = call.graph;
    const auto [first, last] = levelRangeOf(call);
    const NodeId low = graph.apply(Minimum, {graph.reduce(call.input(), Minimum, observedAxes(call)), 0.0});
    const NodeId high = graph.apply(Maximum, {graph.reduce(call.input(), Maximum, observedAxes(call)), 0.0});
    const NodeId step = scaled(graph, graph.apply(Subtract, {high, low}), 1 / (last - first));
    const NodeId scale = graph.apply(Maximum, {step, call.number("eps", std::numeric_limits<float>::epsilon())});
    const NodeId zeroPoint = graph.apply(Subtract, {first, graph.apply(Round, {graph.apply(Divide, {low, scale})})});
    return {scale, graph.apply(Clamp, {first, zeroPoint, last})};
}

/// Zero is the middle level. For a token, the largest value gets the last level, and else half the levels span it.
Nodes chooseSymmetric(const Call& call)
{
    constexpr double leastOfAToken = 1e-5;
    Composer& graph = call.graph;
    const auto [first, last] = levelRangeOf(call);
    const NodeId largest = graph.reduce(graph.apply(Abs, {call.input()}), Maximum, observedAxes(call));
    const NodeId step = scaled(graph, largest, call.has("quant_max") ? 2 / (last - first) : 1 / last);
    const NodeId scale = graph.apply(Maximum, {step, call.number("eps", leastOfAToken / last)});
    return {scale, graph.splat(first < 0 ? 0 : std::ceil((first + last) / 2), graph.shapeOf(scale))};
}

/// The weights are [outputs, inputs] in int8, with a scale for each output.
NodeId int8Product(const Call& call)
{
    const NodeId product = linearLayer(call.graph, call.input(), call.operand("mat2", call.dtype()), {}, call.dtype());
    return call.graph.apply(Multiply, {product, call.tensor("scales")});
}

/// The weights lie in bytes or words, in an order that each device has for itself, and which costs nothing more. Scales
/// and zeros are [groups of inputs, outputs], apart or side by side.
NodeId int4Product(const Call& call)
{
    constexpr double middleLevel = 8;
    Composer& graph = call.graph;
    const std::int64_t group = call.integer("qGroupSize", 0);
    graph.require(call.rank() == 2 && call.shape().rank() == 2 && group > 0, "it needs matrices and a size of groups");
    const Dims grouped{call.shape().dims[1], call.dims()[1] / group, group};
    const NodeId words =
        graph.reshape(call.tensor("mat2"),
                      {grouped[0], graph.elementsOf(call.tensor("mat2")) / std::max<std::int64_t>(grouped[0], 1)});
    const NodeId levels = graph.convert(graph.reshape(layers::unpackFields(graph, words, 4), grouped), call.dtype());
    const auto perGroup = [&](NodeId table) { return graph.broadcast(table, grouped, {1, 0}); };
    const auto interleavedTable = [&](std::int64_t which) {
        return perGroup(
            unstack(graph, graph.reshape(call.tensor("qScaleAndZeros"), {grouped[1], grouped[0], 2}), 2, which));
    };
    const NodeId weights = call.has("qScale")
        ? graph.apply(
              Multiply,
              {graph.apply(Subtract, {levels, perGroup(call.tensor("qZeros"))}), perGroup(call.tensor("qScale"))})
        : graph.apply(Add,
                      {graph.apply(Multiply, {graph.apply(Subtract, {levels, middleLevel}), interleavedTable(0)}),
                       interleavedTable(1)});
    return linearLayer(graph, call.input(), graph.reshape(weights, {grouped[0], call.dims()[1]}), {}, call.dtype());
}

constexpr auto quantizedImporters = std::to_array<Importer>({
    {"quantized_decomposed.quantize_per_tensor quantized_decomposed.quantize_per_channel "
     "quantized_decomposed.quantize_per_token quantized_decomposed.quantize_per_channel_group",
     [](const Call& call) { return levelsOf(call, scaleLayoutOf(call)); }},
    {"quantized_decomposed.dequantize_per_tensor quantized_decomposed.dequantize_per_channel "
     "quantized_decomposed.dequantize_per_token quantized_decomposed.dequantize_per_channel_group",
     dequantize},
    {"quantized_decomposed.fake_quant_per_channel fake_quantize_per_tensor_affine fake_quantize_per_channel_affine "
     "fake_quantize_per_tensor_affine_cachemask fake_quantize_per_channel_affine_cachemask "
     "_fake_quantize_per_tensor_affine_cachemask_tensor_qparams",
     fakeQuantize},
    {"quantized_decomposed.choose_qparams quantized_decomposed.choose_qparams_per_token_asymmetric "
     "quantized_decomposed._choose_qparams_per_token_asymmetric_impl",
     chooseAffine},
    {"quantized_decomposed.choose_qparams_symmetric quantized_decomposed.choose_qparams_per_token", chooseSymmetric},
    {"_weight_int8pack_mm", int8Product},
    {"_weight_int4pack_mm _weight_int4pack_mm_for_cpu _weight_int4pack_mm_with_scales_and_zeros", int4Product},
});

} // namespace

std::span<const Importer> quantizedOperators()
{
    return quantizedImporters;
}

} // namespace pga::torch
