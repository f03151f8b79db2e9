// Operators with no lowering of their own. Their shapes are worked out, so that they can be given their traffic.

#include "core/readers/onnx/site.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace pga::onnx {
namespace {

Values shaped(const Site& site, Dims dims)
{
    return importOpaque(site, {{site.type(0), std::move(dims)}});
}

/// For a result whose size depends on the data.
void warnOfBound(const Site& site)
{
    site.graph.warn(
        fmt::format("the size of what {} gives depends on data, so the largest is taken", site.operation.type));
}

/// On a constant it is folded: older exporters write arange() with it.
Values nonZero(const Site& site)
{
    const Dims dims = site.dims(0);
    const Elements* known = site.graph.knownElementsOf(site.tensor(0));
    if (!known) {
        warnOfBound(site);
        return importOpaque(site, {{DType::Int64, {std::ssize(dims), productOf(dims)}}});
    }
    Dims coordinates;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        const std::int64_t stride = productOf(pick(dims, axesBetween(axis + 1, dims.size())));
        for (std::size_t offset = 0; offset < known->size(); ++offset) {
            if ((*known)[offset] != 0)
                coordinates.push_back(static_cast<std::int64_t>(offset) / stride % dims[axis]);
        }
    }
    site.graph.spend(known->size() * dims.size());
    return {site.sizes(coordinates, {std::ssize(dims), std::ssize(*known) - std::ranges::count(*known, 0.0)})};
}

Values topK(const Site& site)
{
    Dims dims = site.dims(0);
    std::int64_t& size = dims[site.axis(-1)];
    if (site.has(1) && !site.knownNumber(1))
        warnOfBound(site);
    else
        size = std::min(size, site.has(1) ? site.integer(1) : site.count("k"));
    return importOpaque(site, {{site.type(0), dims}, {DType::Int64, dims}});
}

Values nonMaxSuppression(const Site& site)
{
    const Dims scores = site.dimsOfRank(1, 3, 3);
    const std::int64_t most = site.knownNumber(2) ? std::min(site.integer(2), scores[2]) : scores[2];
    warnOfBound(site);
    return importOpaque(site, {{DType::Int64, {productOf({scores[0], scores[1], site.has(2) ? most : 0}), 3}}});
}

/// The first input's sizes and the attribute's axis; without that attribute, the input is flattened.
std::pair<Dims, std::size_t> selectionAxis(const Site& site)
{
    warnOfBound(site);
    if (site.attribute("axis"))
        return {site.dims(0), site.axis(0)};
    return {{productOf(site.dims(0))}, 0};
}

Values compress(const Site& site)
{
    auto [dims, axis] = selectionAxis(site);
    dims[axis] = std::min(dims[axis], site.graph.elementsOf(site.tensor(1)));
    return shaped(site, dims);
}

Values unique(const Site& site)
{
    const auto [dims, axis] = selectionAxis(site);
    const Shape list{DType::Int64, {dims[axis]}};
    return importOpaque(site, {{site.type(0), dims}, list, list, list});
}

Values regions(const Site& site, const Dims& size)
{
    return shaped(site, {site.dimsOfRank(1, 2, 2)[0], site.dimsOfRank(0, 4, 4)[1], size[0], size[1]});
}

Values gridSample(const Site& site)
{
    Dims dims = site.dimsOfRank(1, 3);
    dims.pop_back();
    return shaped(site, withAxis(dims, 1, site.dimsOfRank(0, 3)[1]));
}

Values affineGrid(const Site& site)
{
    Dims dims = site.integers(1);
    site.require(dims.size() > 2, "the size has no spatial dimensions");
    dims.erase(dims.begin() + 1);
    dims.push_back(std::ssize(dims) - 1);
    return shaped(site, dims);
}

/// The offsets have the result's sizes, but for the channels.
Values deformableConvolution(const Site& site)
{
    Dims dims = site.dimsOfRank(2, 3);
    dims[1] = site.dimsOfRank(1, 3)[0];
    return shaped(site, dims);
}

Values maxUnpool(const Site& site)
{
    if (site.has(2))
        return shaped(site, site.integers(2));
    Dims dims = site.dimsOfRank(0, 3);
    const std::size_t count = dims.size() - 2;
    const Dims sizes = site.list("kernel_shape", count, 1);
    const Dims strides = site.list("strides", count, 1);
    const Dims pads = site.list("pads", 2 * count, 0);
    for (std::size_t axis = 0; axis < count; ++axis) {
        dims[axis + 2] = saturatingSum(saturatingProduct(dims[axis + 2] - 1, strides[axis]),
                                       sizes[axis] - pads[axis] - pads[count + axis]);
    }
    return shaped(site, dims);
}

Values columnsToImage(const Site& site)
{
    const Dims columns = site.dimsOfRank(0, 3, 3);
    const std::int64_t block = std::max<std::int64_t>(productOf(site.integers(2)), 1);
    return shaped(site, withAxis(withAxis(site.integers(1), 0, columns[1] / block), 0, columns[0]));
}

Values determinant(const Site& site)
{
    const Dims dims = site.dimsOfRank(0, 2);
    return shaped(site, {dims.begin(), dims.end() - 2});
}

Values fourierTransform(const Site& site)
{
    Dims dims = site.dimsOfRank(0, 2);
    const std::int64_t stated = site.has(2) ? site.integer(2) : site.integer("axis", site.opset >= 20 ? -2 : 1);
    std::int64_t& size = dims[site.axisAt(stated, dims.size())];
    const bool givesReals = site.flag("onesided") && site.flag("inverse");
    const std::int64_t implied = givesReals ? 2 * (size - 1) : size;
    size = site.has(1) ? site.integer(1) : implied;
    if (site.flag("onesided") && !givesReals)
        size = size / 2 + 1;
    dims.back() = givesReals ? 1 : 2;
    return shaped(site, dims);
}

Values shortTimeTransform(const Site& site)
{
    const Dims signal = site.dimsOfRank(0, 2, 3);
    const std::int64_t step = site.integer(1);
    const std::int64_t frame = site.has(3) ? site.integer(3) : site.graph.elementsOf(site.tensor(2));
    site.require(step > 0, "the frame step must be at least 1");
    return shaped(site,
                  {signal[0], (signal[1] - frame) / step + 1, site.flag("onesided", true) ? frame / 2 + 1 : frame, 2});
}

Values loss(const Site& site)
{
    std::vector<Shape> results{{site.type(0), site.text("reduction") == "none" ? site.dims(1) : Dims()}};
    if (site.wants(1))
        results.push_back(site.graph.shapeOf(site.tensor(0)));
    return importOpaque(site, std::move(results));
}

Values multinomial(const Site& site)
{
    const Dims dims{site.dimsOfRank(0, 2, 2)[0], site.integer("sample_size", 1)};
    return importOpaque(site, {{site.typeIn("dtype", DType::Int32), dims}});
}

Values melWeights(const Site& site)
{
    return importOpaque(site,
                        {{site.typeIn("output_datatype", DType::Float32), {site.integer(1) / 2 + 1, site.integer(0)}}});
}

Values likeInput(const Site& site)
{
    return shaped(site, site.dims(0));
}

constexpr auto approximatedImporters = std::to_array<Importer>({
    {"NonZero", nonZero},
    {"TopK", topK},
    {"NonMaxSuppression", nonMaxSuppression},
    {"Compress", compress},
    {"Unique", unique},
    {"RoiAlign",
     [](const Site& site) {
         return regions(site, {site.integer("output_height", 1), site.integer("output_width", 1)});
     }},
    {"MaxRoiPool", [](const Site& site) { return regions(site, site.list("pooled_shape", 2, 1)); }},
    {"GridSample", gridSample},
    {"AffineGrid", affineGrid},
    {"DeformConv", deformableConvolution},
    {"MaxUnpool", maxUnpool},
    {"Col2Im", columnsToImage},
    {"Det", determinant},
    {"DFT", fourierTransform},
    {"STFT", shortTimeTransform},
    {"MelWeightMatrix", melWeights},
    {"NegativeLogLikelihoodLoss", loss},
    {"SoftmaxCrossEntropyLoss", loss},
    {"Multinomial", multinomial},
    {"ReverseSequence", likeInput},
    {"ms:MoE", likeInput},
    {"ms:QMoE", likeInput},
    {"ms:Inverse", likeInput},
});

} // namespace

std::span<const Importer> approximatedOperators()
{
    return approximatedImporters;
}

} // namespace pga::onnx
