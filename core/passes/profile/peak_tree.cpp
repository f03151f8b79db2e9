#include "core/passes/profile/peak_tree.h"

namespace pga {

PeakTree::PeakTree(std::vector<Bytes> steps)
    : m_steps(std::move(steps))
    , m_leaves(std::bit_ceil(m_steps.size() / blockSize + 1))
    , m_nodes(2 * m_leaves)
{
}

PeakTree::Stretch PeakTree::over(std::size_t begin, std::size_t end)
{
    if (end <= begin + 3 * blockSize)
        return walk(begin, end);
    const std::size_t firstBlock = (begin + blockSize - 1) / blockSize;
    const std::size_t endBlock = end / blockSize;
    Stretch left = walk(begin, firstBlock * blockSize);
    Stretch right = walk(endBlock * blockSize, end);
    for (std::size_t low = m_leaves + firstBlock, high = m_leaves + endBlock; low < high; low /= 2, high /= 2) {
        if (low % 2 == 1)
            left = left.then(stretchOf(low++));
        if (high % 2 == 1)
            right = stretchOf(--high).then(right);
    }
    return left.then(right);
}

PeakTree::Stretch PeakTree::walk(std::size_t begin, std::size_t end) const
{
    std::int64_t rise = 0;
    std::int64_t peak = 0;
    for (std::size_t place = begin; place < end; ++place) {
        rise += m_steps[place].value;
        peak = std::max(peak, rise);
    }
    return {Bytes(rise), Bytes(peak)};
}

/// For a node whose blocks are whole.
PeakTree::Stretch PeakTree::stretchOf(std::size_t node)
{
    Node& own = m_nodes[node];
    if (own.isStale) {
        const std::size_t begin = (node - m_leaves) * blockSize;
        own = {node >= m_leaves ? walk(begin, begin + blockSize) : stretchOf(2 * node).then(stretchOf(2 * node + 1)),
               false};
    }
    return own.stretch;
}

} // namespace pga
