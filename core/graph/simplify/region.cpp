#include "core/graph/simplify/region.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace pga {
namespace {

/// More would each repeat their producer for a sliver of it.
constexpr std::size_t mostRegions = 8;

/// The distance between neighbours; 0 for a lone index, which fits any.
std::int64_t spacingOf(const SliceDim& indices)
{
    return countOf(indices) > 1 ? indices.stride : 0;
}

Region hullOf(const Region& a, const Region& b)
{
    Region hull;
    for (std::size_t axis = 0; axis < a.size(); ++axis) {
        const std::int64_t stride =
            std::gcd(std::gcd(spacingOf(a[axis]), spacingOf(b[axis])), a[axis].start - b[axis].start);
        hull.push_back({std::min(a[axis].start, b[axis].start), std::max(a[axis].limit, b[axis].limit),
                        std::max<std::int64_t>(stride, 1)});
    }
    return hull;
}

bool belongTogether(const Region& a, const Region& b)
{
    const bool mayOverlap = std::ranges::equal(a, b, [](const SliceDim& one, const SliceDim& other) {
        return one.start < other.limit && other.start < one.limit;
    });
    const std::int64_t apart = productOf(sizesOf(a)) + productOf(sizesOf(b));
    return mayOverlap || productOf(sizesOf(hullOf(a, b))) <= apart + apart / 32;
}

std::int64_t elementsIn(std::span<const std::int64_t> dims)
{
    return productOf({dims.begin(), dims.end()});
}

/// The places of a region's elements in row-major order, if they are evenly spaced.
std::optional<SliceDim> flattened(std::span<const SliceDim> region, std::span<const std::int64_t> dims)
{
    SliceDim flat = indicesFrom(0, 1);
    for (std::size_t axis = dims.size(); axis-- > 0;) {
        const std::int64_t inner = elementsIn(dims.subspan(axis + 1));
        const std::int64_t step = spacingOf(region[axis]) * inner;
        if (step != 0 && countOf(flat) > 1 && step != flat.stride * countOf(flat))
            return std::nullopt;
        flat = indicesFrom(flat.start + region[axis].start * inner, countOf(flat) * countOf(region[axis]),
                           countOf(flat) > 1 ? flat.stride : step);
    }
    return flat;
}

/// The region that has just these places, if there is one.
std::optional<Region> unflattened(const SliceDim& flat, std::span<const std::int64_t> dims)
{
    Region region;
    std::int64_t stride = flat.stride;
    std::int64_t left = countOf(flat);
    for (std::size_t axis = dims.size(); axis-- > 0;) {
        const std::int64_t inner = elementsIn(dims.subspan(axis + 1));
        const std::int64_t start = flat.start / inner % dims[axis];
        const std::int64_t step = stride / inner;
        const std::int64_t count = std::min(left, ceilDiv(dims[axis] - start, step));
        region.insert(region.begin(), indicesFrom(start, count, step));
        stride = std::lcm(stride, inner * dims[axis]);
        left /= count;
    }
    const std::optional<SliceDim> check = flattened(region, dims);
    return check && check->limit == flat.limit && check->stride == flat.stride ? std::optional(region) : std::nullopt;
}

/// For axes that a reshape makes of each other, and of no further ones.
Region reshapedGroup(std::span<SliceDim> wanted, std::span<const std::int64_t> result,
                     std::span<const std::int64_t> operand)
{
    if (const std::optional<SliceDim> flat = flattened(wanted, result)) {
        if (std::optional<Region> exact = unflattened(*flat, operand))
            return std::move(*exact);
    }
    // Whole steps of the outermost axis are a region on either side.
    const std::int64_t inner = elementsIn(result.subspan(1));
    const std::int64_t grain = std::lcm(inner, elementsIn(operand.subspan(1)));
    const SliceDim cover{wanted[0].start * inner / grain * grain, roundUp(wanted[0].limit * inner, grain), 1};
    std::ranges::copy(*unflattened(cover, result), wanted.begin());
    return *unflattened(cover, operand);
}

} // namespace

SliceDim indicesFrom(std::int64_t start, std::int64_t count, std::int64_t stride)
{
    return {start, start + (count - 1) * stride + 1, count > 1 ? stride : 1};
}

std::int64_t countOf(const SliceDim& indices)
{
    return ceilDiv(indices.limit - indices.start, indices.stride);
}

Region wholeRegionOf(const Dims& dims)
{
    return rangesAlong(dims, dims.size(), {});
}

Dims sizesOf(const Region& region)
{
    Dims sizes(region.size());
    std::ranges::transform(region, sizes.begin(), countOf);
    return sizes;
}

bool contains(const Region& outer, const Region& inner)
{
    return sizesOf(hullOf(outer, inner)) == sizesOf(outer);
}

Region relativeTo(const Region& outer, const Region& inner)
{
    Region relative;
    for (std::size_t axis = 0; axis < outer.size(); ++axis) {
        relative.push_back(indicesFrom((inner[axis].start - outer[axis].start) / outer[axis].stride,
                                       countOf(inner[axis]), inner[axis].stride / outer[axis].stride));
    }
    return relative;
}

void addRegion(std::vector<Region>& regions, Region region)
{
    const bool isFull = regions.size() == mostRegions;
    const auto joins = [&](const Region& other) { return isFull || belongTogether(other, region); };
    for (auto other = std::ranges::find_if(regions, joins); other != regions.end();
         other = std::ranges::find_if(regions, joins)) {
        region = hullOf(*other, region);
        regions.erase(other);
    }
    regions.push_back(std::move(region));
}

ReshapedRegion reshapedRegion(Region wanted, const Dims& result, const Dims& operand)
{
    Region ofOperand = wholeRegionOf(operand);
    for (std::size_t to = 0, from = 0; to < result.size() && from < operand.size();) {
        if (result[to] == 1 || operand[from] == 1) {
            ++(result[to] == 1 ? to : from);
            continue;
        }
        auto made = std::span(result).subspan(to, 1);
        auto taken = std::span(operand).subspan(from, 1);
        while (elementsIn(made) != elementsIn(taken)) {
            auto& smaller = elementsIn(made) < elementsIn(taken) ? made : taken;
            smaller = {smaller.data(), smaller.size() + 1};
        }
        std::ranges::copy(reshapedGroup(std::span(wanted).subspan(to, made.size()), made, taken), &ofOperand[from]);
        to += made.size();
        from += taken.size();
    }
    return {std::move(wanted), std::move(ofOperand)};
}

} // namespace pga
