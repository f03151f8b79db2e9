#include "core/lower/nest/loops.h"

#include "core/graph/ir/shape.h"

#include <cstdlib>
#include <ranges>

namespace pga::lowering {

LoopSet::LoopSet(const LoopList& loops)
{
    for (const Loop loop : loops)
        insert(loop);
}

LoopList LoopSet::list() const
{
    LoopList members;
    for (const Loop loop : *this)
        members.append(loop);
    return members;
}

LoopList LoopSet::filter(const LoopList& loops) const
{
    LoopList members;
    for (const Loop loop : loops) {
        if (contains(loop))
            members.append(loop);
    }
    return members;
}

std::int64_t PerLoop::product(LoopSet loops) const
{
    std::int64_t result = 1;
    for (const Loop loop : loops)
        result = saturatingProduct(result, (*this)[loop]);
    return result;
}

Affine& Affine::add(const Affine& other, std::int64_t factor)
{
    offset += other.offset * factor;
    for (const Loop loop : LoopSet::all())
        step[loop] += other.step[loop] * factor;
    return *this;
}

std::int64_t Affine::at(const PerLoop& counters) const
{
    std::int64_t value = offset;
#pragma GCC unroll 20
    for (std::size_t loop = 0; loop < maxLoops; ++loop)
        value += step[static_cast<Loop>(loop)] * counters[static_cast<Loop>(loop)];
    return value;
}

LoopList Affine::byStep(LoopList order) const
{
    std::ranges::sort(order, std::greater(), [&](Loop loop) { return std::pair(std::abs(step[loop]), loop); });
    return order;
}

std::int64_t LoopBox::width() const
{
    return saturatingProduct(count.product(freeLoops()), bands());
}

LoopBox LoopBox::pinned(LoopSet loops) const
{
    LoopBox box = *this;
    for (const Loop loop : loops)
        box.count[loop] = 1;
    return box;
}

LoopBox LoopBox::across(const Rows& other) const
{
    LoopBox box = *this;
    box.rows = other;
    return box;
}

bool LoopBox::holds(const LoopBox& other) const
{
    for (const Loop loop : LoopSet::all()) {
        if (other.first[loop] < first[loop] || other.first[loop] + other.count[loop] > first[loop] + count[loop])
            return false;
    }
    return rows == other.rows && count[rows.nested] == other.count[rows.nested]
        && (other.first[rows.loop] - first[rows.loop]) % rows.height == 0;
}

TileGrid::TileGrid(const LoopBox& whole, const PerLoop& extents, const LoopList& loops)
    : m_whole(whole)
{
    for (std::size_t index = loops.size(); index-- > 0;) {
        const Loop loop = loops[index];
        const std::int64_t count = whole.count[loop];
        if (count == 1)
            continue;
        const bool hasBands = loop == whole.rows.loop && extents[loop] > whole.rows.height;
        const std::int64_t body = hasBands ? count - count % whole.rows.height : count;
        const std::int64_t pieces = ceilDiv(body, extents[loop]) + (body < count ? 1 : 0);
        m_cuts.reserve(index + 1);
        m_cuts.push_back({loop, extents[loop], body, pieces});
        m_size = saturatingProduct(m_size, pieces);
    }
}

LoopBox TileGrid::narrow(LoopBox box, std::int64_t index) const
{
    for (const Cut& cut : m_cuts) {
        const std::int64_t start = std::min(index % cut.pieces * cut.extent, cut.body);
        const std::int64_t limit = start < cut.body ? std::min(start + cut.extent, cut.body) : m_whole.count[cut.loop];
        box.first[cut.loop] = m_whole.first[cut.loop] + start;
        box.count[cut.loop] = limit - start;
        index /= cut.pieces;
    }
    return box;
}

std::vector<TileGrid::Sample> TileGrid::samples(bool firstApart) const
{
    std::vector<Sample> samples(1);
    std::vector<Sample> longer;
    for (const Cut& cut : m_cuts | std::views::reverse) {
        if (cut.pieces == 1)
            continue;
        const std::int64_t full = cut.body / cut.extent;
        const std::int64_t apart = firstApart && full > 1 ? 1 : 0;
        longer.clear();
        for (const Sample& sample : samples) {
            const auto add = [&](std::int64_t piece, std::int64_t pieces) {
                if (pieces > 0) {
                    longer.push_back({saturatingSum(saturatingProduct(sample.index, cut.pieces), piece),
                                      saturatingProduct(sample.pieces, pieces)});
                }
            };
            add(0, apart);
            add(full / 2, full - apart);
            for (std::int64_t piece = full; piece < cut.pieces; ++piece)
                add(piece, 1);
        }
        samples.swap(longer);
    }
    return samples;
}

std::int64_t evenPart(std::int64_t count, std::int64_t most)
{
    return ceilDiv(count, ceilDiv(count, most));
}

std::int64_t evenExtent(std::int64_t size, std::int64_t limit)
{
    // Pieces of whole bands stay in step with a neighbour that has this loop on its partitions.
    const std::int64_t unit = size % partitionCount == 0 && limit >= partitionCount ? partitionCount : 1;
    return evenPart(size / unit, std::max<std::int64_t>(limit / unit, 1)) * unit;
}

PerLoop extentsWithin(const LoopBox& box, const LoopList& loops, std::int64_t width)
{
    PerLoop extents(1);
    for (std::size_t index = loops.size(); index-- > 0;) {
        extents[loops[index]] = evenExtent(box.count[loops[index]], width);
        width /= extents[loops[index]];
    }
    return extents;
}

} // namespace pga::lowering
