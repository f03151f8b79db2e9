#pragma once

#include "core/base/support/ids.h"

#include <array>
#include <optional>

namespace pga {

/// Follows touches of tensors, and gives the reuse distance of those for which it passes a capacity. The tensors that
/// were touched last, as many as fit, are *near*, and cost next to nothing to follow. Only the others are summed up.
///
/// Say that the capacity is 10, and that A, B and C, of 4 each, are touched in turn. A is then far. If it is touched
/// again, its distance is its own 4 and the 8 that are near, and B is far in its place.
class ReuseDistances {
public:
    using TouchId = Id<struct TouchTag>;

    explicit ReuseDistances(std::int64_t capacity)
        : m_capacity(capacity)
    {
    }

    void clear();

    TouchId touch(std::int64_t bytes)
    {
        const TouchId id = m_touches.add(bytes);
        m_nearBytes += bytes;
        while (m_nearBytes > m_capacity)
            sendOldestFar();
        return id;
    }

    /// Of a tensor's last touch. It is 0 for one that is near.
    std::int64_t distanceOf(TouchId id) const { return id < m_oldestNear ? m_nearBytes + farBytesFrom(id) : 0; }

    /// Its tensor is dead, or is about to be touched again.
    void forget(TouchId id, std::int64_t bytes)
    {
        if (id < m_oldestNear) {
            addFar(farPlaceOf(id), -bytes);
        } else {
            m_nearBytes -= bytes;
            m_touches[id] = 0;
        }
    }

private:
    static constexpr std::size_t groupBits = 4;
    static constexpr std::size_t groupMask = (1U << groupBits) - 1;

    std::size_t farPlaceOf(TouchId id) const { return static_cast<std::size_t>(m_touches[id]); }
    void sendOldestFar();
    void addFar(std::size_t place, std::int64_t bytes);
    std::int64_t farBytesFrom(TouchId id) const;

    std::int64_t m_capacity;
    std::int64_t m_nearBytes = 0;
    TouchId m_oldestNear{0};
    IdVector<TouchId, std::int64_t> m_touches; // For a near one its bytes, and for a far one its place in m_far.
    std::array<std::vector<std::int64_t>, 5> m_far; // Each level sums up groups of the one below.
};

} // namespace pga
