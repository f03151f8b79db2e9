#include "core/passes/fuse/reuse_distances.h"

namespace pga {

void ReuseDistances::clear()
{
    m_nearBytes = 0;
    m_oldestNear = TouchId(0);
    m_touches.resize(0);
    for (std::vector<std::int64_t>& level : m_far)
        level.clear();
}

void ReuseDistances::sendOldestFar()
{
    while (m_touches[m_oldestNear] == 0)
        ++m_oldestNear.value;
    const std::size_t place = m_far[0].size();
    const std::int64_t bytes = std::exchange(m_touches[m_oldestNear], static_cast<std::int64_t>(place));
    ++m_oldestNear.value;
    m_nearBytes -= bytes;
    for (std::size_t level = 0; level < m_far.size() && m_far[level].size() == place >> (groupBits * level); ++level)
        m_far[level].push_back(0);
    addFar(place, bytes);
}

void ReuseDistances::addFar(std::size_t place, std::int64_t bytes)
{
    for (std::size_t level = 0; level < m_far.size(); ++level)
        m_far[level][place >> (groupBits * level)] += bytes;
}

std::int64_t ReuseDistances::farBytesFrom(TouchId id) const
{
    std::size_t first = farPlaceOf(id);
    std::size_t latest = m_far[0].size() - 1;
    std::int64_t bytes = m_far[0][first];
    for (std::size_t level = 0; first < latest; ++level, first >>= groupBits, latest >>= groupBits) {
        const std::size_t last = level + 1 == m_far.size() ? latest : std::min(first | groupMask, latest);
        for (std::size_t index = first + 1; index <= last; ++index)
            bytes += m_far[level][index];
        if (last == latest)
            break;
    }
    return bytes;
}

} // namespace pga
