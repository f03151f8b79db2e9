// The gradients that core ATen keeps as operators. In each, the first argument is the gradient of the result.

#include "core/readers/torch/call.h"

#include "core/readers/import/convolutions.h"
#include "core/readers/import/gradients.h"
#include "core/readers/import/layers.h"

#include <array>

namespace pga::torch {
namespace {

using enum Function;

/// A transposed convolution is the gradient of a plain one, so for it the input and the result change places.
Nodes ofConvolution(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId input = call.tensor("input");
    const NodeId kernel = call.tensor("weight");
    const op::Convolution plain = convolutionOf(call);
    const NodeId ofBias = graph.reduce(call.input(), Add, otherAxes(call.rank(), {1}));
    const DType dtype = graph.typeOf(kernel);
    if (call.flag("transposed"))
        return {graph.convolution(call.input(), kernel, plain, dtype),
                gradients::ofKernel(graph, call.input(), input, plain, dtype), ofBias};
    const Dims sizes = layers::spatialSizes(graph, graph.dimsOf(input), plain.inputAxes, plain);
    return {convolutions::transposed(graph, call.input(), kernel, {}, plain, sizes),
            gradients::ofKernel(graph, input, call.input(), plain, dtype), ofBias};
}

/// Each window hands an equal share to all its elements, which is a sum over a dilated input.
NodeId ofAverage(const Call& call, const std::vector<WindowDim>& forward)
{
    const Dims& dims = call.shape().dims;
    std::vector<WindowDim> window;
    for (const WindowDim& dim : forward) {
        const std::size_t axis = window.size();
        layers::checkWindow(call.graph, dim);
        const std::int64_t low = dim.size - 1 - dim.padLow;
        const std::int64_t dilated = saturatingProduct(call.dims()[axis], dim.stride) - dim.stride + 1;
        window.push_back(
            {dim.size, 1, low, dims[axis] + dim.padLow - std::min(dilated, Shape::maxElements), dim.stride});
    }
    return call.graph.reduceWindow(averaged(call, call.input(), dims, forward), Add, window);
}

NodeId ofAdaptiveAverage(const Call& call)
{
    call.graph.require(call.rank() == call.shape().rank(), "the gradient does not fit the input");
    return ofAverage(call, adaptiveWindow(call.shape().dims, call.dims()));
}

NodeId ofMaximum(const Call& call)
{
    const std::optional<NodeId> gradient = gradients::ofExtremePooling(
        call.graph, call.tensor("self"), call.input(), Maximum, poolingWindow(call, call.shape().dims, call.dims()));
    call.graph.require(gradient.has_value(), "its window is dilated, or very large");
    return gradient.value_or(NodeId());
}

/// The gradients of the input, the weight and the bias of a normalisation along `axes`. The input is seen as `dims`,
/// and the weight runs along `weightAxes`.
Nodes ofNormalization(const Call& call, const Dims& dims, const Axes& axes, const Axes& weightAxes)
{
    Composer& graph = call.graph;
    const auto spreadOver = [&](NodeId values, const Axes& along) {
        return graph.spread(graph.reshape(values, pick(dims, otherAxes(dims.size(), along))), dims, along);
    };
    const Axes shared = otherAxes(dims.size(), weightAxes);
    const NodeId gradient = graph.reshape(call.input(), dims);
    const NodeId inverse = spreadOver(call.tensor("rstd"), axes);
    const NodeId normal = graph.apply(
        Multiply,
        {graph.apply(Subtract, {graph.reshape(call.tensor("input"), dims), spreadOver(call.tensor("mean"), axes)}),
         inverse});
    const NodeId weighted =
        call.has("weight") ? graph.apply(Multiply, {gradient, spreadOver(call.tensor("weight"), shared)}) : gradient;
    const NodeId centred = graph.apply(Subtract, {weighted, spreadOver(graph.mean(weighted, axes), axes)});
    const NodeId along = spreadOver(graph.mean(graph.apply(Multiply, {weighted, normal}), axes), axes);
    return {graph.apply(Multiply, {graph.apply(Subtract, {centred, graph.apply(Multiply, {normal, along})}), inverse}),
            graph.reduce(graph.apply(Multiply, {gradient, normal}), Add, shared), graph.reduce(gradient, Add, shared)};
}

NodeId ofEmbedding(const Call& call)
{
    const std::size_t rank = call.graph.rankOf(call.tensor("indices"));
    return call.graph.scatter(call.graph.splat(0, call.shape()), call.tensor("indices"), call.cast(),
                              {{{rank}, {0}, {0}, rank}, Add});
}

constexpr auto backwardImporters = std::to_array<Importer>({
    {"convolution_backward", ofConvolution},
    {"avg_pool2d_backward avg_pool3d_backward",
     [](const Call& call) { return ofAverage(call, poolingWindow(call, call.shape().dims, call.dims())); }},
    {"_adaptive_avg_pool2d_backward _adaptive_avg_pool3d_backward", ofAdaptiveAverage},
    {"max_pool2d_with_indices_backward max_pool3d_with_indices_backward", ofMaximum},
    {"native_layer_norm_backward",
     [](const Call& call) { return ofNormalization(call, call.dims(), normalizedAxes(call), normalizedAxes(call)); }},
    {"native_group_norm_backward",
     [](const Call& call) { return ofNormalization(call, channelGroups(call, call.dims()), {2, 3}, {1, 2}); }},
    {"embedding_dense_backward", ofEmbedding},
});

} // namespace

std::span<const Importer> backwardOperators()
{
    return backwardImporters;
}

} // namespace pga::torch
