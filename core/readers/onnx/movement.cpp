// Operators that rearrange elements in a way that is known before the model runs.

#include "core/readers/onnx/site.h"

#include "core/base/support/units.h"
#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/borders.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace pga::onnx {
namespace {

NodeId reshape(const Site& site)
{
    const Dims from = site.dims(0);
    Dims dims = site.attribute("shape") ? site.setting("shape") : site.integers(1);
    for (std::size_t axis = 0; axis < std::min(dims.size(), from.size()); ++axis) {
        if (dims[axis] == 0 && !site.flag("allowzero"))
            dims[axis] = from[axis];
    }
    if (const auto open = std::ranges::find(dims, -1); open != dims.end()) {
        *open = 1;
        const std::int64_t rest = productOf(dims);
        *open = -1;
        if (rest <= 0 || productOf(from) % rest != 0)
            site.graph.refuse(fmt::format("cannot reshape {} to {}", dimsText(from), dimsText(dims)));
        *open = productOf(from) / rest;
    }
    return site.graph.reshape(site.tensor(0), std::move(dims));
}

NodeId flatten(const Site& site)
{
    const Dims dims = site.dims(0);
    const std::size_t axis = site.integer("axis", 1) == std::ssize(dims) ? dims.size() : site.axis(1);
    return site.graph.reshape(
        site.tensor(0),
        {productOf(pick(dims, axesBetween(0, axis))), productOf(pick(dims, axesBetween(axis, dims.size())))});
}

NodeId squeeze(const Site& site)
{
    Dims dims = site.dims(0);
    const Axes axes = site.axesAt(site.setting("axes", 1), dims.size());
    if (axes.empty())
        std::erase(dims, 1);
    return site.graph.reshape(site.tensor(0), pick(dims, otherAxes(dims.size(), axes)));
}

NodeId unsqueeze(const Site& site)
{
    Dims dims = site.dims(0);
    const Dims numbers = site.setting("axes", 1);
    Axes axes = site.axesAt(numbers, dims.size() + numbers.size());
    std::ranges::sort(axes);
    for (const std::size_t axis : axes)
        dims = withAxis(std::move(dims), axis, 1);
    return site.graph.reshape(site.tensor(0), std::move(dims));
}

NodeId transpose(const Site& site)
{
    const Axes all = axesBetween(0, site.rank(0));
    return site.graph.transpose(site.tensor(0),
                                site.attribute("perm") ? site.axesAt(site.setting("perm"), all.size())
                                                       : Axes(all.rbegin(), all.rend()));
}

/// As many parts of `length` as fit in `size`, and one for the rest.
Dims chunks(const Site& site, std::int64_t size, std::int64_t length)
{
    site.require(length >= 1, "a part's length must be at least 1");
    site.graph.spend(static_cast<std::size_t>(size / length));
    Dims lengths(static_cast<std::size_t>(size / length), length);
    if (size % length != 0)
        lengths.push_back(size % length);
    return lengths;
}

std::vector<NodeId> cut(const Site& site, std::size_t axis, const Dims& lengths)
{
    std::vector<NodeId> parts;
    std::int64_t start = 0;
    for (const std::int64_t length : lengths) {
        parts.push_back(site.graph.sliceAlong(site.tensor(0), axis, {start, start + length, 1}));
        start += length;
    }
    if (start != site.dims(0)[axis])
        site.graph.refuse(fmt::format("the parts add up to {}, and the axis has {}", start, site.dims(0)[axis]));
    return parts;
}

Values split(const Site& site)
{
    const std::size_t axis = site.axis(0);
    const std::int64_t size = site.dims(0)[axis];
    Dims lengths = site.setting("split", 1);
    if (const std::size_t count = site.operation.outputs.size(); lengths.empty() && count > 0) {
        lengths = chunks(site, size, std::max<std::int64_t>(ceilDiv(size, static_cast<std::int64_t>(count)), 1));
        lengths.resize(count);
    }
    const std::vector<NodeId> parts = cut(site, axis, lengths);
    return {parts.begin(), parts.end()};
}

Values splitToSequence(const Site& site)
{
    const std::size_t axis = site.axis(0);
    const bool isListed = site.has(1) && site.rank(1) > 0;
    std::vector<NodeId> parts = cut(
        site, axis, isListed ? site.integers(1) : chunks(site, site.dims(0)[axis], site.has(1) ? site.integer(1) : 1));
    if (!site.has(1) && !site.flag("keepdims", true)) {
        for (NodeId& part : parts)
            part = unstack(site.graph, part, axis, 0);
    }
    return {Value::sequence(std::move(parts))};
}

/// NumPy's start:end:step. For a negative step, it is the same elements in ascending order.
SliceDim sliceRange(std::int64_t size, std::int64_t start, std::int64_t end, std::int64_t step)
{
    start += start < 0 ? size : 0;
    end += end < 0 ? size : 0;
    if (step > 0 || size == 0) {
        start = std::clamp<std::int64_t>(start, 0, size);
        return {start, std::clamp(end, start, size), std::abs(step)};
    }
    start = std::clamp<std::int64_t>(start, 0, size - 1);
    const std::int64_t count = ceilDiv(start - std::clamp<std::int64_t>(end, -1, start), -step);
    return count == 0 ? SliceDim() : SliceDim{start + (count - 1) * step, start + 1, -step};
}

/// The axes that an input or attribute lists, or else the first `count`.
Axes listedAxes(const Site& site, std::size_t input, std::size_t count)
{
    const Dims numbers = site.setting("axes", input);
    const Axes axes = numbers.empty() ? axesBetween(0, count) : site.axesAt(numbers, site.rank(0));
    site.require(axes.size() == count && count <= site.rank(0), "the lists do not have one entry for each axis");
    return axes;
}

/// x[i : i + 16], for an `i` that depends on data.
NodeId movingSlice(const Site& site, const Elements& lengths)
{
    Composer& graph = site.graph;
    const Axes axes = listedAxes(site, 3, lengths.size());
    Dims sizes = site.dims(0);
    std::vector<NodeId> starts(sizes.size(), graph.scalar(0, site.type(1)));
    for (std::size_t index = 0; index < axes.size(); ++index) {
        sizes[axes[index]] = std::clamp<std::int64_t>(wholeNumber(lengths[index]), 0, sizes[axes[index]]);
        starts[axes[index]] = unstack(graph, site.tensor(1), 0, static_cast<std::int64_t>(index));
    }
    graph.warn(
        fmt::format("operator {}: where the slice starts depends on data, and it is taken to lie within its input",
                    site.operation.name));
    return graph.dynamicSlice(site.tensor(0), starts, sizes);
}

NodeId slice(const Site& site)
{
    if (site.has(2) && site.graph.knownElementsOf(site.tensor(1)) == nullptr
        && (!site.has(4) || site.knownNumber(4) == 1.0)) {
        if (const Elements* lengths = site.graph.distanceBetween(site.tensor(1), site.tensor(2)))
            return movingSlice(site, *lengths);
    }
    const Dims dims = site.dims(0);
    const Dims starts = site.setting("starts", 1);
    const Dims ends = site.setting("ends", 2);
    const Axes axes = listedAxes(site, 3, starts.size());
    const Dims steps = site.has(4) ? site.integers(4) : Dims(starts.size(), 1);
    site.require(ends.size() == axes.size() && steps.size() == axes.size(), "the lists differ in length");
    std::vector<SliceDim> ranges;
    for (const std::int64_t size : dims)
        ranges.push_back({0, size, 1});
    Axes reversed;
    for (std::size_t index = 0; index < axes.size(); ++index) {
        site.require(steps[index] != 0, "a step is zero");
        ranges[axes[index]] = sliceRange(dims[axes[index]], starts[index], ends[index], steps[index]);
        if (steps[index] < 0)
            reversed.push_back(axes[index]);
    }
    const NodeId part = site.graph.slice(site.tensor(0), std::move(ranges));
    return reversed.empty() ? part : site.graph.reverse(part, std::move(reversed));
}

Border borderNamed(std::string_view mode)
{
    if (mode == "edge")
        return Border::Edge;
    return mode == "wrap" ? Border::Wrap : Border::Reflect;
}

NodeId pad(const Site& site)
{
    Composer& graph = site.graph;
    const Dims amounts = site.setting("pads", 1);
    site.require(amounts.size() % 2 == 0, "Pad needs two amounts for each axis");
    const Axes axes = listedAxes(site, 3, amounts.size() / 2);
    std::vector<PadDim> padding(site.rank(0));
    for (std::size_t index = 0; index < axes.size(); ++index)
        padding[axes[index]] = {amounts[index], amounts[axes.size() + index], 0};
    if (const std::string_view mode = site.text("mode", "constant"); mode != "constant")
        return padFromWithin(graph, site.tensor(0), padding, borderNamed(mode));
    const bool hasValue = site.has(2) && graph.elementsOf(site.tensor(2)) > 0;
    return graph.pad(site.tensor(0), hasValue ? site.tensor(2) : graph.scalar(site.real("value", 0), site.type(0)),
                     padding);
}

NodeId centreCropPad(const Site& site)
{
    const Dims sizes = site.integers(1);
    const Axes axes = listedAxes(site, 2, sizes.size());
    NodeId result = site.tensor(0);
    for (std::size_t index = 0; index < axes.size(); ++index) {
        const std::int64_t growth = sizes[index] - site.dims(0)[axes[index]];
        result = site.graph.padAlong(result, axes[index], {growth / 2, growth - growth / 2, 0}, 0);
    }
    return result;
}

NodeId depthToSpace(const Site& site)
{
    Composer& graph = site.graph;
    const Dims dims = site.dimsOfRank(0, 4, 4);
    const std::int64_t block = site.count("blocksize");
    const std::int64_t depth = dims[1] / block / block;
    const NodeId arranged = site.text("mode") == "CRD"
        ? graph.transpose(graph.reshape(site.tensor(0), {dims[0], depth, block, block, dims[2], dims[3]}),
                          {0, 1, 4, 2, 5, 3})
        : graph.transpose(graph.reshape(site.tensor(0), {dims[0], block, block, depth, dims[2], dims[3]}),
                          {0, 3, 4, 1, 5, 2});
    return graph.reshape(arranged, {dims[0], depth, dims[2] * block, dims[3] * block});
}

NodeId spaceToDepth(const Site& site)
{
    Composer& graph = site.graph;
    const Dims dims = site.dimsOfRank(0, 4, 4);
    const std::int64_t block = site.count("blocksize");
    const NodeId blocks =
        graph.reshape(site.tensor(0), {dims[0], dims[1], dims[2] / block, block, dims[3] / block, block});
    return graph.reshape(graph.transpose(blocks, {0, 3, 5, 1, 2, 4}),
                         {dims[0], dims[1] * block * block, dims[2] / block, dims[3] / block});
}

constexpr auto movementImporters = std::to_array<Importer>({
    {"Reshape", reshape},
    {"Flatten", flatten},
    {"Squeeze", squeeze},
    {"Unsqueeze", unsqueeze},
    {"Transpose", transpose},
    {"Concat",
     [](const Site& site) { return concatenateNonEmpty(site.graph, site.tensors(), site.integer("axis", 0)); }},
    {"Split", split},
    {"SplitToSequence", splitToSequence},
    {"Slice", slice},
    {"Expand",
     [](const Site& site) {
         return site.graph.broadcastTo(site.tensor(0), site.graph.commonDims(site.dims(0), site.integers(1)));
     }},
    {"Tile", [](const Site& site) { return site.graph.tile(site.tensor(0), site.integers(1)); }},
    {"Pad", pad},
    {"CenterCropPad", centreCropPad},
    {"DepthToSpace", depthToSpace},
    {"SpaceToDepth", spaceToDepth},
});

} // namespace

NodeId longestSlice(const Site& site)
{
    const auto bound = [&](std::size_t input, std::int64_t farthest) {
        const Dims dims = site.dims(input);
        site.require(productOf(dims) <= std::ssize(site.dims(0)), "there are more bounds than axes");
        return site.graph.knownElementsOf(site.tensor(input)) != nullptr
            ? site.tensor(input)
            : site.graph.splat(static_cast<double>(farthest), {DType::Int64, dims});
    };
    site.graph.warn(
        fmt::format("operator {}: the slice's bounds depend on data, so it is taken to be as long as it can be",
                    site.operation.name));
    return slice(site.with({site.tensor(0), bound(1, 0), bound(2, maxInteger), site.optional(3), site.optional(4)}));
}

std::span<const Importer> movementOperators()
{
    return movementImporters;
}

} // namespace pga::onnx
