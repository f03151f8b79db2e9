// Quantised operators. Trainium multiplies floats, so each is its float operator between conversions.

#include "core/readers/onnx/site.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/layers.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace pga::onnx {
namespace {

using enum Function;

/// Where a tensor's scale and zero point stand among the inputs. A list of them runs along `axis`.
struct Quantization {
    static constexpr std::size_t absent = std::numeric_limits<std::size_t>::max();

    std::size_t scale = absent;
    std::size_t zeroPoint = absent;
    std::int64_t axis = -1;
};

/// A scale or a zero point, for the whole tensor, along an axis, or for blocks along it, as sizes that broadcast.
NodeId parameterFor(const Site& site, std::size_t input, const Dims& dims, std::int64_t axisNumber)
{
    Composer& graph = site.graph;
    const NodeId given = site.tensor(input);
    if (graph.elementsOf(given) == 1)
        return graph.reshape(given, {});
    const std::size_t axis = site.axisAt(axisNumber, dims.size());
    const std::int64_t block = site.integer("block_size", 0);
    if (block <= 0)
        return graph.rankOf(given) == 1 ? graph.broadcast(given, dims, {axis}) : given;
    Dims sizes = site.dimsOfRank(input, dims.size(), dims.size());
    const NodeId repeated = graph.spread(given, withAxis(sizes, axis + 1, block), {axis + 1});
    sizes[axis] *= block;
    return graph.sliceAlong(graph.reshape(repeated, sizes), axis, {0, dims[axis], 1});
}

NodeId dequantized(const Site& site, std::size_t input, const Quantization& at)
{
    const auto parameter = [&](std::size_t index) { return parameterFor(site, index, site.dims(input), at.axis); };
    const DType dtype = site.has(at.scale) && isFloat(site.type(at.scale)) ? site.type(at.scale) : DType::Float32;
    NodeId result = site.graph.convert(site.tensor(input), dtype);
    if (site.has(at.zeroPoint) && site.knownNumber(at.zeroPoint) != 0.0)
        result = site.graph.apply(Subtract, {result, parameter(at.zeroPoint)});
    return site.has(at.scale) ? site.graph.apply(Multiply, {result, parameter(at.scale)}) : result;
}

/// The conversion rounds and saturates. `dtype` is for where no zero point gives the type.
NodeId quantized(const Site& site, NodeId value, const Quantization& at, DType dtype)
{
    const auto parameter = [&](std::size_t index) {
        return parameterFor(site, index, site.graph.dimsOf(value), at.axis);
    };
    NodeId result = site.graph.apply(Divide, {value, parameter(at.scale)});
    if (site.has(at.zeroPoint) && site.knownNumber(at.zeroPoint) != 0.0)
        result = site.graph.apply(Add, {result, parameter(at.zeroPoint)});
    return site.graph.convert(result, site.has(at.zeroPoint) ? site.type(at.zeroPoint) : dtype);
}

NodeId quantizeLinear(const Site& site)
{
    return quantized(site, site.tensor(0), {1, 2, site.integer("axis", 1)}, site.typeIn("output_dtype", DType::UInt8));
}

NodeId dequantizeLinear(const Site& site)
{
    const NodeId result = dequantized(site, 0, {1, 2, site.integer("axis", 1)});
    return site.graph.convert(result, site.typeIn("output_dtype", site.graph.typeOf(result)));
}

Values quantizeDynamically(const Site& site)
{
    Composer& graph = site.graph;
    const NodeId x = site.tensor(0);
    const Axes all = axesBetween(0, site.rank(0));
    const NodeId low = graph.apply(Minimum, {graph.reduce(x, Minimum, all), 0.0});
    const NodeId high = graph.apply(Maximum, {graph.reduce(x, Maximum, all), 0.0});
    const NodeId scale = scaled(graph, graph.apply(Subtract, {high, low}), 1 / rangeOf(DType::UInt8).highest);
    const NodeId zeroPoint = graph.convert(graph.apply(Divide, {graph.apply(Negate, {low}), scale}), DType::UInt8);
    return {quantized(site.with({x, scale, zeroPoint}), x, {1, 2}, DType::UInt8), scale, zeroPoint};
}

NodeId plusBiasInput(const Site& site, NodeId result, std::size_t input)
{
    return site.has(input) ? site.graph.apply(Add, {result, site.tensor(input)}) : result;
}

NodeId integerProduct(const Site& site, std::string_view type, std::int64_t leftAxis, std::int64_t rightAxis)
{
    const Site floats = site.with({dequantized(site, 0, {.zeroPoint = 2, .axis = leftAxis}),
                                   dequantized(site, 1, {.zeroPoint = 3, .axis = rightAxis})});
    return site.graph.convert(resultOf(type, floats), DType::Int32);
}

/// A bias is in units of the product of both operands' scales, which are inputs 1 and 4.
Value dequantizedBias(const Site& site, std::size_t input)
{
    if (!site.has(input))
        return {};
    const NodeId bias = site.graph.convert(site.tensor(input), site.type(1));
    return site.graph.apply(Multiply, {bias, site.graph.apply(Multiply, {site.tensor(1), site.tensor(4)})});
}

/// Inputs: two tensors and the result, each tensor followed by its scale and zero point; and then any bias.
NodeId linearBinary(const Site& site, std::string_view type, std::int64_t leftAxis = -1, std::int64_t rightAxis = -1)
{
    const Site floats = site.with(
        {dequantized(site, 0, {1, 2, leftAxis}), dequantized(site, 3, {4, 5, rightAxis}), dequantizedBias(site, 8)});
    return quantized(site, resultOf(type, floats), {6, 7, leftAxis}, site.type(0));
}

/// QLinearX is X on its first input. The result's scale and zero point follow that input's.
NodeId linearUnary(const Site& site)
{
    Axes toFirst = axesBetween(0, site.rank(0));
    Axes toLast = toFirst;
    if (site.flag("channels_last") && toFirst.size() > 2) {
        std::rotate(toFirst.begin() + 1, toFirst.end() - 1, toFirst.end());
        std::rotate(toLast.begin() + 1, toLast.begin() + 2, toLast.end());
    }
    const NodeId input = site.graph.transpose(dequantized(site, 0, {1, 2}), toFirst);
    const std::string_view type = std::string_view(site.operation.type).substr(std::string_view("QLinear").size());
    return quantized(site, site.graph.transpose(resultOf(type, site.with({input})), toLast), {3, 4}, site.type(0));
}

NodeId linearConcat(const Site& site)
{
    Values parts;
    for (std::size_t input = 2; input < site.inputs.size(); input += 3)
        parts.emplace_back(dequantized(site, input, {input + 1, input + 2}));
    return quantized(site, resultOf("Concat", site.with(parts)), {0, 1}, site.type(2));
}

NodeId quantizedGemm(const Site& site)
{
    const NodeId left = dequantized(site, 0, {1, 2});
    const NodeId right = dequantized(site, 3, {4, 5, site.flag("transB") ? 0 : 1});
    const NodeId result = resultOf("Gemm", site.with({left, right, dequantizedBias(site, 6)}));
    return site.has(7) ? quantized(site, result, {7, 8}, site.type(0)) : result;
}

NodeId dynamicMatMul(const Site& site)
{
    return plusBiasInput(site, site.graph.matmul(site.tensor(0), dequantized(site, 1, {2, 3}), site.type(0)), 4);
}

NodeId integerMatMulToFloat(const Site& site)
{
    const NodeId left = dequantized(site, 0, {2, 4, -2});
    return plusBiasInput(site, site.graph.matmul(left, dequantized(site, 1, {3, 5}), site.type(2)), 6);
}

/// For each block of a packed matrix. They are floats, or packed as the weights are, or else in the middle of the
/// range.
Composer::Term packedZeroPoints(const Site& site, std::int64_t columns, std::int64_t blocks, std::int64_t bits)
{
    Composer& graph = site.graph;
    if (!site.has(3))
        return std::ldexp(0.5, static_cast<int>(bits));
    NodeId points = graph.reshape(site.tensor(3), {columns, graph.elementsOf(site.tensor(3)) / columns});
    if (!isFloat(site.type(3)))
        points = graph.sliceAlong(layers::unpackFields(graph, points, bits), 1, {0, blocks, 1});
    return graph.reshape(points, {columns, blocks, 1});
}

/// The weights are [N, blocks, bytes], with several to a byte and one scale to a block.
NodeId packedMatMul(const Site& site)
{
    Composer& graph = site.graph;
    const std::int64_t columns = site.count("N");
    const std::int64_t block = site.count("block_size");
    const std::int64_t bits = std::clamp<std::int64_t>(site.integer("bits", 4), 1, 8);
    const std::int64_t perByte = 8 / bits;
    const std::int64_t blocks = graph.elementsOf(site.tensor(2)) / columns;
    const NodeId bytes = graph.reshape(site.tensor(1), {columns, blocks, block / perByte});
    const NodeId fields = graph.reshape(layers::unpackFields(graph, bytes, bits), {columns, blocks, block});
    const NodeId centred =
        graph.apply(Subtract, {graph.convert(fields, site.type(0)), packedZeroPoints(site, columns, blocks, bits)});
    const NodeId weights = graph.apply(Multiply, {centred, graph.reshape(site.tensor(2), {columns, blocks, 1})});
    const NodeId matrix =
        graph.sliceAlong(graph.reshape(weights, {columns, blocks * block}), 1, {0, site.count("K"), 1});
    return plusBiasInput(site, graph.dot(site.tensor(0), matrix, {{}, {}, {site.rank(0) - 1}, {1}}, site.type(0)), 5);
}

constexpr auto quantizedImporters = std::to_array<Importer>({
    {"QuantizeLinear", quantizeLinear},
    {"DequantizeLinear", dequantizeLinear},
    {"DynamicQuantizeLinear", quantizeDynamically},
    {"MatMulInteger", [](const Site& site) { return integerProduct(site, "MatMul", -2, -1); }},
    {"ConvInteger", [](const Site& site) { return integerProduct(site, "Conv", 1, 0); }},
    {"QLinearMatMul", [](const Site& site) { return linearBinary(site, "MatMul", -2, -1); }},
    {"QLinearConv", [](const Site& site) { return linearBinary(site, "Conv", 1, 0); }},
    {"ms:QLinearAdd", [](const Site& site) { return linearBinary(site, "Add"); }},
    {"ms:QLinearMul", [](const Site& site) { return linearBinary(site, "Mul"); }},
    {"ms:QLinearSigmoid", linearUnary},
    {"ms:QLinearLeakyRelu", linearUnary},
    {"ms:QLinearSoftmax", linearUnary},
    {"ms:QLinearAveragePool", linearUnary},
    {"ms:QLinearGlobalAveragePool", linearUnary},
    {"ms:QLinearConcat", linearConcat},
    {"ms:QGemm", quantizedGemm},
    {"ms:DynamicQuantizeMatMul", dynamicMatMul},
    {"ms:MatMulIntegerToFloat", integerMatMulToFloat},
    {"ms:MatMulNBits", packedMatMul},
});

} // namespace

std::span<const Importer> quantizedOperators()
{
    return quantizedImporters;
}

} // namespace pga::onnx
