#include "core/frontend/lower/loops.h"

#include "core/frontend/graph/shape.h"

#include <cstdlib>

namespace pga::lowering {

LoopSet::LoopSet(const LoopList& loops)
{
    for (const Loop loop : loops)
        insert(loop);
}

LoopList LoopSet::filter(const LoopList& loops) const
{
    LoopList members;
    for (const Loop loop : loops) {
        if (contains(loop))
            members.push_back(loop);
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
    for (const Loop loop : LoopSet::all())
        value += step[loop] * counters[loop];
    return value;
}

LoopSet Affine::loops() const
{
    LoopSet used;
    for (const Loop loop : LoopSet::all()) {
        if (step[loop] != 0)
            used.insert(loop);
    }
    return used;
}

LoopList Affine::byStep(LoopList order) const
{
    std::ranges::sort(order, std::greater(), [&](Loop loop) { return std::pair(std::abs(step[loop]), loop); });
    return order;
}

LoopSet LoopBox::freeLoops() const
{
    LoopSet loops;
    for (const Loop loop : LoopSet::all()) {
        if (count[loop] > 1 && loop != partition)
            loops.insert(loop);
    }
    return loops;
}

LoopBox LoopBox::pinned(LoopSet loops) const
{
    LoopBox box = *this;
    for (const Loop loop : loops)
        box.count[loop] = 1;
    return box;
}

LoopBox LoopBox::across(Loop loop) const
{
    LoopBox box = *this;
    box.partition = loop;
    return box;
}

bool LoopBox::holds(const LoopBox& other) const
{
    for (const Loop loop : LoopSet::all()) {
        if (other.first[loop] < first[loop] || other.first[loop] + other.count[loop] > first[loop] + count[loop])
            return false;
    }
    return partition == other.partition && (other.first[partition] - first[partition]) % partitionCount == 0;
}

TileGrid::TileGrid(const LoopBox& whole, const PerLoop& extents, const LoopList& loops)
    : m_whole(whole)
{
    for (std::size_t index = loops.size(); index-- > 0;) {
        const Loop loop = loops[index];
        const std::int64_t count = whole.count[loop];
        const bool hasBands = loop == whole.partition && extents[loop] > partitionCount;
        const std::int64_t body = hasBands ? count - count % partitionCount : count;
        const std::int64_t pieces = ceilDiv(body, extents[loop]) + (body < count ? 1 : 0);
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

std::int64_t evenExtent(std::int64_t size, std::int64_t limit)
{
    // Pieces of whole bands stay in step with a neighbour that has this loop on its partitions.
    const std::int64_t unit = size % partitionCount == 0 && limit >= partitionCount ? partitionCount : 1;
    const std::int64_t pieces = ceilDiv(size / unit, std::max<std::int64_t>(limit / unit, 1));
    return ceilDiv(size / unit, pieces) * unit;
}

} // namespace pga::lowering
