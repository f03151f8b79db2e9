#pragma once

#include "core/base/support/units.h"

#include <algorithm>
#include <vector>

namespace pga {

/// Stretches of time with running totals. How much of any window they cover takes two binary searches, so a view
/// costs the same to draw however many events it holds.
class Coverage {
public:
    /// In order of `from`. What overlaps an earlier stretch counts once.
    void add(Cycles from, Cycles until)
    {
        if (!m_stretches.empty() && from <= m_stretches.back().until)
            m_stretches.back().until = std::max(m_stretches.back().until, until);
        else if (from < until)
            m_stretches.push_back({from, until, total()});
    }

    Cycles total() const
    {
        return m_stretches.empty() ? Cycles() : before(m_stretches.back(), m_stretches.back().until);
    }
    Cycles within(Cycles from, Cycles until) const { return before(until) - before(from); }

    Cycles before(Cycles time) const
    {
        const auto next = std::ranges::upper_bound(m_stretches, time, {}, &Stretch::from);
        return next == m_stretches.begin() ? Cycles() : before(*std::prev(next), time);
    }

private:
    struct Stretch {
        Cycles from;
        Cycles until;
        Cycles earlier; ///< The length of all stretches before it.
    };

    static Cycles before(const Stretch& stretch, Cycles time)
    {
        return stretch.earlier + std::min(time, stretch.until) - stretch.from;
    }

    std::vector<Stretch> m_stretches;
};

} // namespace pga
