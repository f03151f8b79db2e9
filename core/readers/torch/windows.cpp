// Convolutions, pooling and resampling.

#include "core/readers/torch/call.h"

#include "core/readers/import/convolutions.h"
#include "core/readers/import/layers.h"

#include <array>

namespace pga::torch {
namespace {

using enum Function;

NodeId convolution(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId kernel = call.operand("weight", call.dtype());
    op::Convolution geometry = convolutionOf(call);
    const std::size_t count = geometry.window.size();
    const NodeId input =
        call.rank() == count + 1 ? graph.reshape(call.cast(), withAxis(call.dims(), 0, 1)) : call.cast();
    const Dims& result = call.shape().dims;
    graph.require(graph.rankOf(input) == count + 2 && result.size() > count, "the window does not fit the input");
    if (call.type.find("transpose") != std::string_view::npos || call.flag("transposed"))
        return convolutions::transposed(graph, input, kernel, call.optional("bias"), geometry,
                                        pick(result, axesBetween(result.size() - count, result.size())));
    for (std::size_t axis = 0; axis < count && call.text("padding") == "same"; ++axis) {
        WindowDim& window = geometry.window[axis];
        convolutions::sharePadding(window, convolutions::samePadding(window, graph.dimsOf(input)[axis + 2]), true);
    }
    return convolutions::plain(graph, input, kernel, call.optional("bias"), geometry);
}

/// The input is [time, batch, channels], and the kernel [time, inputs, outputs].
NodeId timeFirstConvolution(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId kernel = call.tensor("weight");
    graph.require(graph.rankOf(kernel) == 3, "the kernel has no window");
    const WindowDim window{graph.dimsOf(kernel)[0], 1, call.integer("pad", 0), call.integer("pad", 0)};
    const NodeId sums =
        graph.convolution(call.input(), kernel, {{1, 2, 0}, {2, 1, 0}, {1, 2, 0}, {window}}, call.dtype());
    return graph.apply(Add, {sums, call.tensor("bias")});
}

/// The 2 of "max_pool2d".
std::size_t spatialRankOf(const Call& call)
{
    const std::size_t digit = call.type.find_first_of("123");
    return digit == std::string_view::npos ? 2 : static_cast<std::size_t>(call.type[digit] - '0');
}

/// With the padding and the dilation that the arguments state.
std::vector<WindowDim> windowOf(const Call& call, const Dims& sizes, const Dims& strides)
{
    const std::size_t count = sizes.size();
    const Dims padding = call.list("padding", count, 0);
    const Dims dilations = call.list("dilation", count, 1);
    std::vector<WindowDim> window;
    for (std::size_t axis = 0; axis < count; ++axis) {
        window.push_back({sizes[axis], strides[axis], padding[axis], padding[axis], 1, dilations[axis]});
        layers::checkWindow(call.graph, window.back());
    }
    return window;
}

/// The window that the arguments state, for the last axes.
std::vector<WindowDim> statedWindow(const Call& call)
{
    const Dims sizes = call.list("kernel_size", spatialRankOf(call), 1);
    return windowOf(call, sizes, call.has("stride") ? call.list("stride", sizes.size(), 1) : sizes);
}

Nodes maxPool(const Call& call)
{
    return {call.graph.reduceWindow(call.input(), Maximum, poolingWindow(call, call.dims(), call.shape().dims))};
}

NodeId averagePool(const Call& call)
{
    const std::vector<WindowDim> window = poolingWindow(call, call.dims(), call.shape().dims);
    return averaged(call, call.graph.reduceWindow(call.input(), Add, window), call.dims(), window);
}

Nodes adaptivePool(const Call& call)
{
    Composer& graph = call.graph;
    const Dims& pooled = call.shape().dims;
    Dims dims = call.dims();
    graph.require(dims.size() == pooled.size() && call.shape().elements() > 0, "the result does not fit the input");
    std::ranges::transform(dims, pooled, dims.begin(),
                           [](std::int64_t from, std::int64_t to) { return std::max(from, to); });
    const NodeId input = layers::resize(graph, call.input(), dims, 1);
    const std::vector<WindowDim> window = adaptiveWindow(dims, pooled);
    if (call.type.find("max") != std::string_view::npos)
        return {graph.reduceWindow(input, Maximum, window)};
    return {averaged(call, graph.reduceWindow(input, Add, window), dims, window)};
}

template <int Taps>
NodeId resampled(const Call& call)
{
    return layers::resize(call.graph, call.input(), call.shape().dims, Taps);
}

/// An image of [planes, rows, columns] under a window, taken apart into one slice for each tap.
struct Taps {
    Taps(const Call& call, const Dims& imageDims)
        : window(statedWindow(call))
    {
        call.graph.require(imageDims.size() >= 3, "an image needs channels, rows and columns");
        image = {productOf({imageDims.begin(), imageDims.end() - 2}), imageDims[imageDims.size() - 2],
                 imageDims.back()};
        positions = {image[0], windowPositions(image[1], window[0]), windowPositions(image[2], window[1])};
        call.graph.spend(static_cast<std::size_t>(count()));
    }

    std::int64_t count() const { return window[0].size * window[1].size; }

    /// What spreads a tap's values to their places in the image.
    std::vector<PadDim> placing(std::int64_t tap) const
    {
        std::vector<PadDim> padding(1);
        for (const std::int64_t offset : {tap / window[1].size, tap % window[1].size}) {
            const std::size_t axis = padding.size();
            const WindowDim& dim = window[axis - 1];
            const std::int64_t low = offset * dim.windowDilation - dim.padLow;
            padding.push_back({low, image[axis] - low - (positions[axis] - 1) * dim.stride - 1, dim.stride - 1});
        }
        return padding;
    }

    std::vector<WindowDim> window;
    Dims image;
    Dims positions;
};

NodeId imageToColumns(const Call& call)
{
    Composer& graph = call.graph;
    const Taps taps(call, call.dims());
    const NodeId image = graph.reshape(call.input(), taps.image);
    Nodes parts;
    for (std::int64_t tap = 0; tap < taps.count(); ++tap) {
        NodeId part = image;
        const std::vector<PadDim> placing = taps.placing(tap);
        for (std::size_t axis = 1; axis < placing.size(); ++axis) {
            part = graph.padAlong(part, axis, {-placing[axis].low, -placing[axis].high, 0}, 0);
            part = graph.sliceAlong(part, axis, {0, graph.dimsOf(part)[axis], placing[axis].interior + 1});
        }
        parts.push_back(part);
    }
    return stack(graph, parts, 1);
}

NodeId columnsToImage(const Call& call)
{
    Composer& graph = call.graph;
    const Taps taps(call, call.shape().dims);
    const NodeId columns = graph.reshape(call.input(), withAxis(taps.positions, 1, taps.count()));
    NodeId sum;
    for (std::int64_t tap = 0; tap < taps.count(); ++tap) {
        const NodeId values = unstack(graph, columns, 1, tap);
        const NodeId placed = graph.pad(values, graph.scalar(0, call.dtype()), taps.placing(tap));
        sum = sum.valid() ? graph.apply(Add, {sum, placed}) : placed;
    }
    return sum;
}

constexpr auto windowImporters = std::to_array<Importer>({
    {"convolution _convolution conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d "
     "_convolution_mode convolution_overrideable thnn_conv2d _slow_conv2d_forward slow_conv3d slow_conv3d_forward "
     "slow_conv_dilated2d slow_conv_dilated3d slow_conv_transpose2d slow_conv_transpose3d _conv_depthwise2d "
     "conv_depthwise3d mkldnn_convolution cudnn_convolution cudnn_convolution_transpose",
     convolution},
    {"conv_tbc", timeFirstConvolution},
    {"max_pool1d max_pool2d max_pool3d max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices",
     maxPool},
    {"avg_pool1d avg_pool2d avg_pool3d", averagePool},
    {"adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d _adaptive_avg_pool2d _adaptive_avg_pool3d "
     "adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d",
     adaptivePool},
    {"upsample_nearest1d upsample_nearest2d upsample_nearest3d _upsample_nearest_exact1d _upsample_nearest_exact2d "
     "_upsample_nearest_exact3d",
     resampled<1>},
    {"upsample_linear1d upsample_bilinear2d upsample_trilinear3d _upsample_bilinear2d_aa", resampled<2>},
    {"upsample_bicubic2d _upsample_bicubic2d_aa", resampled<4>},
    {"im2col", imageToColumns},
    {"col2im", columnsToImage},
});

} // namespace

op::Convolution convolutionOf(const Call& call)
{
    const Dims filter = call.graph.dimsOf(call.tensor("weight"));
    call.graph.require(filter.size() >= 3, "the kernel has no window");
    const bool isDepthwise = call.type.find("depthwise") != std::string_view::npos && call.rank() == filter.size();
    const std::int64_t groups = isDepthwise ? call.dims()[1] : call.integer("groups", 1);
    call.graph.require(groups > 0, "there are no groups");
    const Dims sizes(filter.begin() + 2, filter.end());
    return convolutions::channelsFirst(windowOf(call, sizes, call.list("stride", sizes.size(), 1)), groups);
}

std::vector<WindowDim> poolingWindow(const Call& call, const Dims& dims, const Dims& pooled)
{
    std::vector<WindowDim> window = statedWindow(call);
    call.graph.require(dims.size() > window.size() && pooled.size() == dims.size(),
                       "the window does not fit the input");
    window.insert(window.begin(), dims.size() - window.size(), WindowDim());
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        // ceil_mode takes one more window.
        WindowDim& dim = window[axis];
        if (windowPositions(dims[axis], dim) < pooled[axis])
            dim.padHigh += dim.stride - 1;
    }
    return window;
}

std::vector<WindowDim> adaptiveWindow(const Dims& dims, const Dims& pooled)
{
    std::vector<WindowDim> window(dims.size());
    std::ranges::transform(dims, pooled, window.begin(), [](std::int64_t from, std::int64_t to) {
        const std::int64_t stride = std::max<std::int64_t>(from / std::max<std::int64_t>(to, 1), 1);
        return WindowDim{from - (to - 1) * stride, to == 1 ? 1 : stride};
    });
    return window;
}

NodeId averaged(const Call& call, NodeId sums, const Dims& dims, const std::vector<WindowDim>& window)
{
    Composer& graph = call.graph;
    double taps = 1;
    Dims image = dims;
    for (std::size_t axis = 0; axis < window.size(); ++axis) {
        taps *= static_cast<double>(window[axis].size);
        image[axis] = window[axis] == WindowDim() ? 1 : dims[axis];
    }
    const bool isPadded = std::ranges::any_of(window, [](const WindowDim& dim) { return dim.padHigh > 0; });
    if (!isPadded || call.flag("count_include_pad", true) || call.has("divisor_override"))
        return scaled(graph, sums, 1 / call.number("divisor_override", taps));
    return graph.apply(Divide, {sums, graph.reduceWindow(graph.splat(1, {call.dtype(), image}), Add, window)});
}

std::span<const Importer> windowOperators()
{
    return windowImporters;
}

} // namespace pga::torch
