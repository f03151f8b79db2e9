#include "core/graph/ir/arithmetic.h"
#include "core/graph/simplify/region.h"
#include "core/graph/simplify/rules.h"

#include <algorithm>
#include <ranges>

namespace pga::rules {
namespace {

/// Each stretch becomes a layer.
constexpr std::size_t mostStretches = 8;
/// The layer that makes a table would have to store it in pieces of this many elements.
constexpr std::int64_t shortestGatheredRun = 32;

/// Indices that go on evenly. The step may be zero or negative.
struct Stretch {
    std::int64_t first = 0;
    std::int64_t count = 1;
    std::int64_t step = 1;
};

/// The longest stretch from `at` on.
Stretch stretchAt(const Dims& indices, std::size_t at)
{
    Stretch stretch{indices[at], 1, at + 1 < indices.size() ? indices[at + 1] - indices[at] : 1};
    for (++at; at < indices.size() && indices[at] - indices[at - 1] == stretch.step; ++at)
        ++stretch.count;
    return stretch;
}

/// Empty if there are too many. The reflection 1 0 1 2 3 is a lone 1 and then 0 1 2 3, as a pad would have it.
std::vector<Stretch> stretchesOf(const Dims& indices)
{
    std::vector<Stretch> stretches;
    for (std::size_t at = 0; at < indices.size(); at += static_cast<std::size_t>(stretches.back().count)) {
        if (stretches.size() == mostStretches)
            return {};
        Stretch& stretch = stretches.emplace_back(stretchAt(indices, at));
        const Stretch next = stretchAt(indices, at + static_cast<std::size_t>(stretch.count) - 1);
        stretch.count -= stretch.count > 1 && next.count > stretch.count ? 1 : 0;
    }
    return stretches;
}

/// How often each index comes in a row, as in 0 0 1 1 2 2, if that is the same for all.
std::int64_t repeatsIn(const Dims& indices)
{
    const auto run = static_cast<std::size_t>(
        std::ranges::find_if(indices, [&](std::int64_t index) { return index != indices.front(); }) - indices.begin());
    for (std::size_t at = 0; at < indices.size(); ++at) {
        if (indices.size() % run != 0 || indices[at] != indices[at - at % run])
            return 1;
    }
    return static_cast<std::int64_t>(run);
}

NodeId sliceFor(Rewriter& graph, NodeId array, std::size_t axis, const Stretch& stretch)
{
    const std::int64_t lowest = std::min(stretch.first, stretch.first + (stretch.count - 1) * stretch.step);
    const NodeId slice = graph.sliceAlong(
        array, axis, indicesFrom(lowest, stretch.step == 0 ? 1 : stretch.count, std::abs(stretch.step)));
    Dims dims = graph.dimsOf(array);
    dims[axis] = stretch.count;
    return stretch.step < 0 ? graph.reverse(slice, {axis}) : graph.broadcast(slice, dims, otherAxes(dims.size(), {}));
}

/// The array with `indices` along `axis`; invalid if they are too uneven.
NodeId slicesFor(Rewriter& graph, NodeId array, std::size_t axis, const Dims& indices)
{
    const std::int64_t repeats = repeatsIn(indices);
    Dims distinct;
    for (std::size_t at = 0; at < indices.size(); at += static_cast<std::size_t>(repeats))
        distinct.push_back(indices[at]);
    std::vector<NodeId> parts;
    for (const Stretch& stretch : stretchesOf(distinct))
        parts.push_back(sliceFor(graph, array, axis, stretch));
    if (parts.empty())
        return {};
    const NodeId once = graph.concatenate(std::move(parts), axis);
    if (repeats == 1)
        return once;
    Dims dims = graph.dimsOf(once);
    dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis) + 1, repeats);
    return graph.broadcast(once, dims, otherAxes(dims.size(), {axis + 1}));
}

/// The axis of a gather that takes whole slices of the array, and puts the axes of its indices in that one's place.
std::optional<std::size_t> slicedAxisOf(const Graph& graph, const Node& node)
{
    const auto* gather = node.as<op::Gather>();
    if (!gather || gather->indexing.indexedAxes.size() != 1
        || gather->indexing.collapsedAxes != gather->indexing.indexedAxes)
        return std::nullopt;
    const std::size_t axis = gather->indexing.indexedAxes[0];
    Dims whole = graph.operandShape(node, 0).dims;
    whole[axis] = 1;
    Axes windowAxes = otherAxes(whole.size(), {axis});
    for (std::size_t& place : windowAxes)
        place += place > axis ? node.shape.rank() - whole.size() : 0;
    return gather->sliceSizes == whole && gather->indexing.windowAxes == windowAxes ? std::optional(axis)
                                                                                    : std::nullopt;
}

/// The first index and its step along each axis, if those give all the others, and none is past `highest`.
std::optional<op::Strided> evenStepsOf(const Elements& indices, const Dims& dims, std::int64_t highest)
{
    const Dims strides = stridesOf(dims);
    const auto at = [&](std::int64_t place) { return wholeNumber(indices[static_cast<std::size_t>(place)]); };
    if (!std::ranges::all_of(indices, [&](double index) { return index >= 0 && wholeNumber(index) <= highest; }))
        return std::nullopt;
    op::Strided even{at(0)};
    for (const std::int64_t stride : strides)
        even.steps.push_back(at(stride) - at(0));
    for (std::int64_t place = 0; place < std::ssize(indices); ++place) {
        std::int64_t expected = even.offset;
        for (std::size_t axis = 0; axis < dims.size(); ++axis)
            expected += place / strides[axis] % dims[axis] * even.steps[axis];
        if (at(place) != expected)
            return std::nullopt;
    }
    return even;
}

/// Whether `index`, with a last axis of size 1, is 0, 1, 2 and so on along `axis`, and the same along the others.
bool countsAlong(Rewriter& graph, NodeId index, std::size_t axis)
{
    const Node node = graph.nodeOf(index);
    if (const auto* iota = node.as<op::Iota>())
        return iota->axis == axis;
    const Elements* known =
        varyingAxesOf(graph, index) == Axes{axis} ? graph.knownElementsOf(alongOnly(graph, index, {axis})) : nullptr;
    return known != nullptr && std::ranges::equal(*known, std::views::iota(0, static_cast<int>(known->size())));
}

} // namespace

NodeId countingIndexAsBatch(Rewriter& graph, const Node& node)
{
    if (!node.is<op::Gather>())
        return {};
    op::Gather gather = std::get<op::Gather>(node.primitive);
    Axes& indexed = gather.indexing.indexedAxes;
    const Node vectors = graph.nodeOf(node.operands[1]);
    const auto* stack = vectors.as<op::Concatenate>();
    if (!stack || stack->axis != gather.indexing.indexVectorAxis || stack->axis + 1 != vectors.shape.rank()
        || vectors.operands.size() != indexed.size())
        return {};
    for (std::size_t which = 0; which < indexed.size(); ++which) {
        const std::size_t axis = indexed[which];
        if (axis >= stack->axis || std::ranges::count(gather.indexing.collapsedAxes, axis) == 0
            || vectors.shape.dims[axis] != graph.dimsOf(node.operands[0])[axis]
            || !countsAlong(graph, vectors.operands[which], axis))
            continue;
        std::vector<NodeId> others = vectors.operands;
        others.erase(others.begin() + static_cast<std::ptrdiff_t>(which));
        indexed.erase(indexed.begin() + static_cast<std::ptrdiff_t>(which));
        return graph.gather(node.operands[0], graph.concatenate(std::move(others), stack->axis), std::move(gather));
    }
    return {};
}

std::optional<std::size_t> takenAxisOf(const Graph& graph, const Node& node)
{
    const std::optional<std::size_t> axis = slicedAxisOf(graph, node);
    return axis && node.shape.rank() == graph.operandShape(node, 0).rank() ? axis : std::nullopt;
}

NodeId gatherAsView(Rewriter& graph, const Node& node)
{
    const auto* gather = node.as<op::Gather>();
    if (!gather || gather->indexing.indexedAxes.size() != 1)
        return {};
    const auto& [windowAxes, collapsedAxes, indexedAxes, indexVectorAxis] = gather->indexing;
    const Dims dims = graph.dimsOf(node.operands[0]);
    const Dims indexDims = graph.dimsOf(node.operands[1]);
    const Axes varying = varyingAxesOf(graph, node.operands[1]);
    const Elements* known = graph.knownElementsOf(alongOnly(graph, node.operands[1], varying));
    const std::size_t axis = indexedAxes[0];
    const std::optional<op::Strided> even =
        known ? evenStepsOf(*known, pick(indexDims, varying), dims[axis] - gather->sliceSizes[axis]) : std::nullopt;
    if (!even)
        return {};

    const Dims strides = stridesOf(dims);
    Dims ofIndices(indexDims.size());
    for (std::size_t which = 0; which < varying.size(); ++which)
        ofIndices[varying[which]] = even->steps[which] * strides[axis];
    const Axes spanned = otherAxes(dims.size(), collapsedAxes);
    for (const std::size_t batch : otherAxes(std::min(dims.size(), indexDims.size()), spanned, indexedAxes)) {
        if (indexDims[batch] > dims[batch])
            return {};
        ofIndices[batch] += strides[batch];
    }
    Dims steps = pick(strides, spanned);
    std::ranges::copy(pick(ofIndices, otherAxes(indexDims.size(), {indexVectorAxis})), std::back_inserter(steps));
    const Axes places = joined(windowAxes, otherAxes(node.shape.rank(), windowAxes));
    return graph.strided(node.operands[0], node.shape.dims,
                         {even->offset * strides[axis], pick(steps, inverseOf(places))});
}

NodeId gatherOfRuns(Rewriter& graph, const Node& node)
{
    const auto* gather = node.as<op::Gather>();
    if (!gather || gather->indexing.indexedAxes.size() != 1)
        return {};
    const std::size_t axis = gather->indexing.indexedAxes[0];
    const Dims dims = graph.dimsOf(node.operands[0]);
    NodeId indices = node.operands[1];
    Axes picking{axis}; // The array's axes along which the indices pick, and next the result's.
    Axes ofResult = otherAxes(node.shape.rank(), gather->indexing.windowAxes);
    op::Indexing indexing{
        .collapsedAxes = {0}, .indexedAxes = {0}, .indexVectorAxis = gather->indexing.indexVectorAxis};
    if (!slicedAxisOf(graph.graph(), node)) {
        // Each index picks one element, and its own place gives the other coordinates.
        if (gather->indexing.collapsedAxes.size() != dims.size() || node.shape.rank() != dims.size()
            || graph.dimsOf(indices).size() != dims.size())
            return {};
        Axes shared = otherAxes(dims.size(), varyingAxesOf(graph, indices));
        std::erase_if(shared,
                      [&](std::size_t other) { return other == axis || dims[other] != node.shape.dims[other]; });
        ofResult = picking = otherAxes(dims.size(), shared);
        indices = alongOnly(graph, indices, picking);
        const auto place = static_cast<std::size_t>(std::ranges::find(picking, axis) - picking.begin());
        indexing = {{}, otherAxes(picking.size(), {}), {place}, picking.size()};
    }
    const Axes runs = otherAxes(dims.size(), picking);
    if (productOf(pick(dims, runs)) < shortestGatheredRun
        || std::ranges::none_of(runs, [&](std::size_t other) { return other < picking.back() && dims[other] > 1; }))
        return {};
    indexing.windowAxes = otherAxes(node.shape.rank(), otherAxes(ofResult.size(), {}));
    Dims sizes = pick(dims, joined(picking, runs));
    std::fill_n(sizes.begin(), picking.size(), 1);
    const NodeId rows =
        graph.gather(graph.transpose(node.operands[0], joined(picking, runs)), indices, {indexing, sizes});
    return graph.transpose(rows, inverseOf(joined(ofResult, otherAxes(node.shape.rank(), ofResult))));
}

NodeId gatherAsSlices(Rewriter& graph, const Node& node)
{
    const std::optional<std::size_t> axis = slicedAxisOf(graph.graph(), node);
    // In a folded loop, a constant stands for those of the other trips.
    if (!axis || graph.dimsOf(node.operands[0]).size() == Shape::maxRank
        || graph.graph().sources[node.source].repeats > 1)
        return {};
    const Elements* known = graph.knownElementsOf(node.operands[1]);
    if (!known)
        return {};
    const std::int64_t size = graph.dimsOf(node.operands[0])[*axis];
    Dims indices;
    for (const double index : *known)
        indices.push_back(std::clamp<std::int64_t>(wholeNumber(index) + (index < 0 ? size : 0), 0, size - 1));
    const NodeId slices = slicesFor(graph, node.operands[0], *axis, indices);
    return slices.valid() ? graph.reshape(slices, node.shape.dims) : slices;
}

} // namespace pga::rules
