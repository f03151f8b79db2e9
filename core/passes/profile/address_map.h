#pragma once

#include "core/base/analysis/lattice.h"
#include "core/passes/profile/events.h"

#include <algorithm>

namespace pga {

inline Interval rangeOf(const Residency& residency)
{
    return {residency.address.value, (residency.address + residency.size).value};
}

/// A memory cut into segments, each with one tenant or none. Its size is bounded by the memory's, not the module's.
class AddressMap {
public:
    explicit AddressMap(Bytes capacity)
        : m_segments{{0, {}}, {capacity.value, {}}}
    {
    }

    std::size_t size() const { return m_segments.size() - 1; }
    Interval rangeOf(std::size_t segment) const { return {m_segments[segment].begin, m_segments[segment + 1].begin}; }
    ResidencyId tenantOf(std::size_t segment) const { return m_segments[segment].tenant; }

    std::size_t segmentAt(std::int64_t address) const
    {
        return static_cast<std::size_t>(std::ranges::upper_bound(m_segments, address, {}, &Segment::begin)
                                        - m_segments.begin())
            - 1;
    }

    /// Gives a range to a tenant. Given to nobody, it merges with the vacant ranges beside it.
    void assign(Interval range, ResidencyId tenant)
    {
        std::size_t first = segmentAt(range.begin);
        std::size_t end = first;
        while (m_segments[end].begin < range.end)
            ++end;
        if (m_segments[end].begin > range.end)
            m_segments.insert(at(end), {range.end, m_segments[end - 1].tenant});
        if (m_segments[first].begin < range.begin) {
            if (++first == end)
                m_segments.insert(at(end++), Segment());
        }
        m_segments[first] = {range.begin, tenant};
        if (!tenant.valid()) {
            end += end < size() && !m_segments[end].tenant.valid() ? 1 : 0;
            first -= first > 0 && !m_segments[first - 1].tenant.valid() ? 1 : 0;
        }
        m_segments.erase(at(first + 1), at(end));
    }

private:
    struct Segment {
        std::int64_t begin = 0;
        ResidencyId tenant;
    };

    std::vector<Segment>::iterator at(std::size_t index)
    {
        return m_segments.begin() + static_cast<std::ptrdiff_t>(index);
    }

    std::vector<Segment> m_segments; // The last one only marks the end.
};

} // namespace pga
