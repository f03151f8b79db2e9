// The custom calls whose meaning is known: Neuron's, torch-xla's, and the library calls of XLA's GPU backend.

#include "core/readers/hlo/site.h"

#include "core/readers/import/gradients.h"
#include "core/readers/import/layers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace pga::hlo {
namespace {

using enum Function;

/// The targets that only annotate their operands.
constexpr auto markerPrefixes = std::to_array<std::string_view>({
    "AwsNeuronTransferWithStaticRing",
    "AwsNeuronLNCShardingConstraint",
    "AwsNeuronModuleMarker",
    "NeuronBoundaryMarker",
    "Sharding",
    "xla.sdy.",
    "annotate_device_placement",
    "AssumeGatherIndicesInBound",
    "LayoutConstraint",
    "MoveToDevice",
    "MoveToHost",
});

constexpr auto activations = std::to_array<std::pair<std::string_view, Function>>({
    {"AwsNeuronGelu", Gelu},
    {"AwsNeuronGeluApprxTanh", Gelu},
    {"AwsNeuronGeluBackward", GeluDerivative},
    {"AwsNeuronSilu", Silu},
    {"AwsNeuronErf", Erf},
    {"mhlo.erf", Erf},
    {"mhlo.tan", Tan},
});

Axes numbersIn(std::string_view text)
{
    Axes numbers;
    const char* end = text.data() + text.size();
    for (const char* next = text.data(); next != end;) {
        std::size_t number = 0;
        const auto parsed = std::from_chars(next, end, number);
        if (parsed.ec == std::errc())
            numbers.push_back(number);
        next = std::max(parsed.ptr, next + 1);
    }
    return numbers;
}

/// Neuron's calls give their axis as the whole of their configuration; without one, or with -1, it is the last.
Axes configuredAxis(const Site& site)
{
    const std::string& config = site.instruction.backendConfig;
    const std::size_t rank = site.graph.rankOf(site.array(0));
    const Axes numbers = numbersIn(config);
    if (numbers.empty())
        return {rank - 1};
    return {config.starts_with('-') ? rank - numbers.front() : numbers.front()};
}

/// The list under `key` in a JSON configuration. Its numbers may be quoted, and an empty list may be left out.
Axes configuredList(const Site& site, std::string_view key)
{
    const std::string_view config = site.instruction.backendConfig;
    const std::string_view rest = config.substr(std::min(config.find(key), config.size()));
    return numbersIn(rest.substr(0, rest.find(']')));
}

bool isConfigured(const Site& site, std::string_view word)
{
    return site.instruction.backendConfig.find(word) != std::string::npos;
}

/// Operands: the softmax's output, and its gradient.
Value softmaxGradient(const Site& site)
{
    Composer& graph = site.graph;
    const Axes axis = configuredAxis(site);
    const NodeId sum = graph.reduce(graph.apply(Multiply, {site.array(0), site.array(1)}), Add, axis);
    const NodeId centred = graph.apply(Subtract, {site.array(1), graph.spread(sum, graph.dimsOf(site.array(0)), axis)});
    return graph.apply(Multiply, {site.array(0), centred});
}

/// Operands: input, weight, epsilon.
Value rmsNorm(const Site& site)
{
    const Axes axis = configuredAxis(site);
    const NodeId normal = layers::rmsNormalize(site.graph, site.array(0), axis, site.array(2)).value;
    return layers::perFeature(site.graph, Multiply, normal, site.array(1), axis.front());
}

template <Function Extreme>
Value positionOfExtreme(const Site& site)
{
    const Axes axis = configuredAxis(site);
    const NodeId positions = site.graph.iota({site.shape().dtype, site.graph.dimsOf(site.array(0))}, axis.front());
    return site.graph.reshape(layers::findExtreme(site.graph, site.array(0), positions, Extreme, axis).position,
                              site.shape().dims);
}

/// A library call gives its result alone, or first in a tuple with its scratch space.
Shape libraryResult(const Site& site)
{
    return site.shapeOf(site.type.isArray() ? site.type : site.memberType(0));
}

Value withScratch(const Site& site, NodeId result)
{
    if (site.type.isArray())
        return result;
    std::vector<Value> members{result};
    for (std::size_t index = 1; index < site.type.members.size(); ++index)
        members.push_back(site.unused(site.type.members[index]));
    return Value::tuple(std::move(members));
}

/// Adds the operands after the first two: a bias along `featureAxis`, or a whole array. Scalars are only scales.
NodeId withEpilogue(const Site& site, NodeId result, std::size_t featureAxis)
{
    Composer& graph = site.graph;
    for (const NodeId extra : site.arrays(2)) {
        if (graph.dimsOf(extra) == graph.dimsOf(result))
            result = graph.apply(Add, {result, extra});
        else if (graph.elementsOf(extra) > 1)
            result = layers::perFeature(graph, Add, result, extra, featureAxis);
    }
    if (isConfigured(site, "RELU") || isConfigured(site, "kRelu"))
        return graph.apply(Relu, {result});
    return isConfigured(site, "GELU") ? graph.apply(Gelu, {result}) : result;
}

op::Dot configuredDot(const Site& site)
{
    return {configuredList(site, "lhs_batch_dimensions"), configuredList(site, "rhs_batch_dimensions"),
            configuredList(site, "lhs_contracting_dimensions"), configuredList(site, "rhs_contracting_dimensions")};
}

Value gemm(const Site& site)
{
    const Shape shape = libraryResult(site);
    const NodeId product = site.graph.dot(site.array(0), site.array(1), configuredDot(site), shape.dtype);
    return withScratch(site, withEpilogue(site, product, shape.rank() - 1));
}

/// JAX names no axes. It contracts the last of each operand, and any before the last two are the batch.
Value blockScaledDot(const Site& site)
{
    op::Dot dot = configuredDot(site);
    if (const std::size_t rank = site.graph.rankOf(site.array(0)); dot.lhsContracting.empty() && rank >= 2) {
        const Axes batch = otherAxes(rank, {rank - 2, rank - 1});
        dot = {batch, batch, {rank - 1}, {rank - 1}};
    }
    return scaledDot(site, dot);
}

Value forwardConvolution(const Site& site)
{
    const op::Convolution convolution = site.convolution();
    const NodeId result = site.graph.convolution(site.array(0), site.array(1), convolution, libraryResult(site).dtype);
    return withScratch(site, withEpilogue(site, result, convolution.outputAxes[1]));
}

/// The window and the labels of cuDNN's gradients are those of the forward convolution.
Value inputGradient(const Site& site)
{
    const op::Convolution forward = site.convolution();
    const Dims sizes = layers::spatialSizes(site.graph, libraryResult(site).dims, forward.inputAxes, forward);
    return withScratch(site, layers::transposedConvolution(site.graph, site.array(0), site.array(1), forward, sizes));
}

Value kernelGradient(const Site& site)
{
    return withScratch(
        site,
        gradients::ofKernel(site.graph, site.array(0), site.array(1), site.convolution(), libraryResult(site).dtype));
}

constexpr auto customCallImporters = std::to_array<NamedImporter>({
    {"AwsNeuronSoftmax",
     [](const Site& site) -> Value { return layers::softmax(site.graph, site.array(0), configuredAxis(site)); }},
    {"AwsNeuronSoftmaxBackward", softmaxGradient},
    {"AwsNeuronRmsNorm", rmsNorm},
    {"AwsNeuronArgMax", positionOfExtreme<Maximum>},
    {"AwsNeuronArgMin", positionOfExtreme<Minimum>},
    {"AwsNeuronIntMatmult",
     [](const Site& site) -> Value { return site.graph.matmul(site.array(0), site.array(1), site.dtype()); }},
    {"ResizeNearest",
     [](const Site& site) -> Value { return layers::resize(site.graph, site.array(0), site.shape().dims, 1); }},
    {"ResizeBilinear",
     [](const Site& site) -> Value { return layers::resize(site.graph, site.array(0), site.shape().dims, 2); }},
    {"__op$block_scaled_dot", blockScaledDot},
    {"__cublas$gemm", gemm},
    {"__cublas$lt$matmul", gemm},
    {"__cublas$lt$matmul$f8", gemm},
    {"__cudnn$convForward", forwardConvolution},
    {"__cudnn$convBiasActivationForward", forwardConvolution},
    {"__cudnn$convBackwardInput", inputGradient},
    {"__cudnn$convBackwardFilter", kernelGradient},
});

std::optional<Value> importKnownTarget(const Site& site)
{
    const std::string& target = site.instruction.detail;
    if (target == "Pin" || target == "Unpin"
        || std::ranges::any_of(markerPrefixes, [&](std::string_view prefix) { return target.starts_with(prefix); })) {
        const bool passesOne = site.operands.size() == 1 && site.type.isArray() == site.operands[0].isArray();
        return passesOne ? site.operands[0] : Value::tuple({site.operands.begin(), site.operands.end()});
    }
    if (const std::optional<Function> function = lookUp(activations, target))
        return site.graph.elementwise(*function, site.arrays());
    const std::optional<Importer> importer = lookUp(customCallImporters, target);
    return importer ? std::optional((*importer)(site)) : std::nullopt;
}

} // namespace

Value importCustomCall(const Site& site)
{
    site.graph.spend(site.instruction.backendConfig.size() / 64);
    try {
        if (const std::optional<Value> known = importKnownTarget(site))
            return site.conformed(*known, site.type);
    } catch (const Error& error) {
        // No specification binds these calls, so an unexpected form is no fault of the file.
        if (error.kind() != ErrorKind::Invalid)
            throw;
        site.graph.warn(fmt::format("{} is approximated, since its form is not the usual one: {}",
                                    site.instruction.detail, error.cause()));
    }
    return importOpaque(site);
}

} // namespace pga::hlo
