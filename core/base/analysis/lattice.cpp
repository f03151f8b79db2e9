#include "core/base/analysis/lattice.h"

namespace pga {

bool Lattice::repeat(Pair pair)
{
    const std::int64_t reach = pair.step * (pair.count - 1);
    Dimension* outermost = m_depth == 0 ? nullptr : &m_dimensions[m_depth - 1];
    if (!outermost && pair.step <= m_run)
        m_run += reach;
    else if (outermost && pair.step % outermost->step == 0 && pair.step / outermost->step <= outermost->count)
        outermost->count += reach / outermost->step;
    else if (pair.step >= m_extent && m_depth < maxDepth)
        m_dimensions[m_depth++] = {pair.step, pair.count, m_extent};
    else
        return false;
    m_extent += reach;
    return true;
}

std::int64_t Lattice::runCount() const
{
    std::int64_t count = 1;
    for (std::size_t depth = 0; depth < m_depth; ++depth)
        count *= m_dimensions[depth].count;
    return count;
}

std::int64_t Lattice::nextInside(std::int64_t from) const
{
    // `from` is inside the hull at each depth, so a gap is always followed by another repeat.
    std::int64_t base = m_start;
    for (std::size_t depth = m_depth; depth-- > 0;) {
        const Dimension& dimension = m_dimensions[depth];
        base += (from - base) / dimension.step * dimension.step;
        if (from - base >= dimension.innerExtent)
            return base + dimension.step;
    }
    return from;
}

} // namespace pga
