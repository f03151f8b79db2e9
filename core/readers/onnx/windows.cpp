// Convolutions, pooling and resampling.

#include "core/readers/onnx/site.h"

#include "core/base/support/units.h"
#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/convolutions.h"
#include "core/readers/import/layers.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace pga::onnx {
namespace {

using enum Function;
using convolutions::extentOf;

Dims spatialPart(const Dims& dims)
{
    return {dims.begin() + 2, dims.end()};
}

bool padsToSameSize(const Site& site)
{
    return site.text("auto_pad").starts_with("SAME");
}

void sharePadding(const Site& site, WindowDim& window, std::int64_t total)
{
    convolutions::sharePadding(window, total, site.text("auto_pad") == "SAME_UPPER");
}

/// With the padding that is stated.
std::vector<WindowDim> statedWindow(const Site& site, const Dims& sizes)
{
    const std::size_t count = sizes.size();
    site.require(site.rank(0) == count + 2, "the input needs two dimensions more than the window");
    const Dims strides = site.list("strides", count, 1);
    const Dims dilations = site.list("dilations", count, 1);
    const Dims pads = site.text("auto_pad") == "VALID" ? Dims(2 * count) : site.list("pads", 2 * count, 0);
    std::vector<WindowDim> window;
    for (std::size_t axis = 0; axis < count; ++axis) {
        window.push_back({sizes[axis], strides[axis], pads[axis], pads[count + axis], 1, dilations[axis]});
        layers::checkWindow(site.graph, window.back());
    }
    return window;
}

/// With the padding that auto_pad and ceil_mode call for.
std::vector<WindowDim> slidingWindow(const Site& site, const Dims& sizes)
{
    std::vector<WindowDim> window = statedWindow(site, sizes);
    const Dims image = spatialPart(site.dims(0));
    for (std::size_t axis = 0; axis < window.size(); ++axis) {
        WindowDim& dim = window[axis];
        if (padsToSameSize(site)) {
            sharePadding(site, dim, convolutions::samePadding(dim, image[axis]));
        } else if (site.flag("ceil_mode")) {
            // One more window is taken, unless it would start in the padding.
            const std::int64_t slack = image[axis] + dim.padLow + dim.padHigh - extentOf(dim);
            const std::int64_t lastStart = roundUp(std::max<std::int64_t>(slack, 0), dim.stride);
            dim.padHigh += lastStart < image[axis] + dim.padLow ? lastStart - slack : 0;
        }
    }
    return window;
}

op::Convolution channelsFirst(const Site& site, std::vector<WindowDim> window)
{
    return convolutions::channelsFirst(std::move(window), site.attribute("group") ? site.count("group") : 1);
}

NodeId convolution(const Site& site)
{
    const op::Convolution geometry = channelsFirst(site, slidingWindow(site, spatialPart(site.dimsOfRank(1, 3))));
    return convolutions::plain(site.graph, site.tensor(0), site.tensor(1), site.optionalTensor(2), geometry);
}

NodeId fusedConvolution(const Site& site)
{
    const NodeId result = convolution(site);
    return activated(site, site.has(3) ? site.graph.apply(Add, {result, site.tensor(3)}) : result);
}

NodeId transposedConvolution(const Site& site)
{
    op::Convolution forward = channelsFirst(site, statedWindow(site, spatialPart(site.dimsOfRank(1, 3))));
    const Dims image = spatialPart(site.dims(0));
    const Dims extra = site.list("output_padding", image.size(), 0);
    const Dims stated = site.setting("output_shape");
    site.require(stated.empty() || stated.size() >= image.size(), "output_shape has too few entries");
    Dims sizes;
    for (std::size_t axis = 0; axis < image.size(); ++axis) {
        WindowDim& window = forward.window[axis];
        site.graph.checkShape({DType::Bool, {image[axis], window.stride}});
        const std::int64_t full = (image[axis] - 1) * window.stride + extra[axis] + extentOf(window);
        if (!stated.empty())
            sharePadding(site, window, full - stated[stated.size() - image.size() + axis]);
        else if (padsToSameSize(site))
            sharePadding(site, window, full - image[axis] * window.stride);
        sizes.push_back(full - window.padLow - window.padHigh);
    }
    return convolutions::transposed(site.graph, site.tensor(0), site.tensor(1), site.optionalTensor(2), forward, sizes);
}

/// One dimension for each axis of the input.
std::vector<WindowDim> poolingWindow(const Site& site)
{
    std::vector<WindowDim> window = slidingWindow(site, site.setting("kernel_shape"));
    window.insert(window.begin(), 2, WindowDim());
    return window;
}

Values maxPool(const Site& site)
{
    const NodeId result = site.graph.reduceWindow(site.tensor(0), Maximum, poolingWindow(site));
    return {result, site.wants(1) ? importOpaque(site, {{DType::Int64, site.graph.dimsOf(result)}}).front() : Value()};
}

NodeId averagePool(const Site& site)
{
    Composer& graph = site.graph;
    const std::vector<WindowDim> window = poolingWindow(site);
    const NodeId sums = graph.reduceWindow(site.tensor(0), Add, window);
    const bool isPadded =
        std::ranges::any_of(window, [](const WindowDim& dim) { return dim.padLow > 0 || dim.padHigh > 0; });
    if (!isPadded || site.flag("count_include_pad"))
        return scaled(graph, sums, 1 / static_cast<double>(productOf(site.setting("kernel_shape"))));
    // Windows at the border hold fewer elements, so each position has its own factor.
    return graph.apply(Multiply,
                       {sums, graph.weights("pool_factors", {site.type(0), spatialPart(graph.dimsOf(sums))})});
}

NodeId normPool(const Site& site)
{
    Composer& graph = site.graph;
    const auto order = static_cast<double>(site.attribute("p") ? site.count("p") : 2);
    const NodeId powers = graph.apply(Power, {graph.apply(Abs, {site.tensor(0)}), order});
    return graph.apply(Power, {graph.reduceWindow(powers, Add, poolingWindow(site)), 1 / order});
}

NodeId localResponseNorm(const Site& site)
{
    Composer& graph = site.graph;
    const std::int64_t size = site.count("size");
    std::vector<WindowDim> window(site.dimsOfRank(0, 2).size());
    window[1] = {size, 1, (size - 1) / 2, size / 2};
    const NodeId sums = graph.reduceWindow(graph.apply(Multiply, {site.tensor(0), site.tensor(0)}), Add, window);
    const NodeId base = graph.apply(
        Add, {scaled(graph, sums, site.real("alpha", 1e-4) / static_cast<double>(size)), site.real("bias", 1)});
    return graph.apply(Multiply, {site.tensor(0), graph.apply(Power, {base, -site.real("beta", 0.75)})});
}

/// Runtimes multiply in single precision, in which 10 * 0.7 is 7.
Dims scaledSizes(const Site& site, Dims sizes, const Elements& scales)
{
    site.require(scales.size() == sizes.size(), "there must be one scale for each resized axis");
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
        sizes[axis] = wholeNumber(converted(static_cast<double>(sizes[axis]) * scales[axis], DType::Float32).value());
    return sizes;
}

Dims requestedSizes(const Site& site, const Dims& from)
{
    Dims sizes = site.integers(3);
    site.require(sizes.size() == from.size() && productOf(from) > 0, "there must be one size for each resized axis");
    const std::string_view policy = site.text("keep_aspect_ratio_policy", "stretch");
    if (policy == "stretch")
        return sizes;
    Elements ratios;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
        ratios.push_back(static_cast<double>(sizes[axis]) / static_cast<double>(from[axis]));
    const double ratio = policy == "not_larger" ? std::ranges::min(ratios) : std::ranges::max(ratios);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
        sizes[axis] = wholeNumber(std::round(ratio * static_cast<double>(from[axis])));
    return sizes;
}

NodeId resize(const Site& site)
{
    Dims dims = site.dims(0);
    const Axes axes =
        site.attribute("axes") ? site.axesAt(site.setting("axes"), dims.size()) : axesBetween(0, dims.size());
    Dims sizes = pick(dims, axes);
    if (site.has(3) && site.graph.elementsOf(site.tensor(3)) > 0)
        sizes = requestedSizes(site, sizes);
    else if (const Attribute* scales = site.attribute("scales"))
        sizes = scaledSizes(site, sizes, scales->reals);
    else
        sizes = scaledSizes(site, sizes, site.elements(site.has(2) ? 2 : 1)); // Opset 11 moved them.
    for (std::size_t index = 0; index < axes.size(); ++index)
        dims[axes[index]] = sizes[index];
    const std::string_view mode = site.text("mode", "nearest");
    const int taps = mode == "cubic" ? 4 : 2;
    return layers::resize(site.graph, site.tensor(0), dims, mode == "nearest" ? 1 : taps);
}

constexpr auto windowImporters = std::to_array<Importer>({
    {"Conv", convolution},
    {"ConvTranspose", transposedConvolution},
    {"MaxPool", maxPool},
    {"AveragePool", averagePool},
    {"LpPool", normPool},
    {"LRN", localResponseNorm},
    {"Resize", resize},
    {"Upsample", resize},
    {"ms:FusedConv", fusedConvolution},
});

} // namespace

std::span<const Importer> windowOperators()
{
    return windowImporters;
}

} // namespace pga::onnx
