#pragma once

#include "core/base/ir/pattern.h"

#include <array>
#include <cstdint>
#include <limits>

namespace pga {

/// From `begin` up to, but without, `end`.
struct Interval {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    std::int64_t length() const { return end - begin; }
    bool empty() const { return end <= begin; }
    bool contains(Interval other) const { return begin <= other.begin && other.end <= end; }
    bool overlaps(Interval other) const { return begin < other.end && other.begin < end; }
    Interval intersection(Interval other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
    Interval hull(Interval other) const
    {
        if (empty() || other.empty())
            return empty() ? other : *this;
        return {std::min(begin, other.begin), std::max(end, other.end)};
    }

    auto operator<=>(const Interval&) const = default;
};

/// A set of whole numbers made of equal runs, repeated at regular steps in up to four nested dimensions.
class Lattice {
public:
    static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

    explicit Lattice(Interval run)
        : m_start(run.begin)
        , m_run(run.length())
        , m_extent(m_run)
    {
    }

    /// Repeats the set `count` times. Steps must be positive, and come in ascending order. Returns false, and
    /// changes nothing, if the repeats would interleave or the dimensions are used up.
    bool repeat(Pair pair);

    Interval hull() const { return {m_start, m_start + m_extent}; }
    bool isInterval() const { return m_depth == 0; }
    std::int64_t runCount() const;

    /// The least member that is at least `from`, or `none`.
    std::int64_t next(std::int64_t from) const
    {
        if (from >= m_start + m_extent)
            return none;
        return from <= m_start || isInterval() ? std::max(from, m_start) : nextInside(from);
    }

    /// In ascending order.
    template <typename Visit>
    void forEachRun(const Visit& visit) const
    {
        for (std::int64_t start = m_start; start != none; start = next(start + m_run))
            visit(Interval{start, start + m_run});
    }

private:
    static constexpr std::size_t maxDepth = 4;

    struct Dimension {
        std::int64_t step;
        std::int64_t count;
        std::int64_t innerExtent; ///< Of one repeat.
    };

    std::int64_t nextInside(std::int64_t from) const;

    std::int64_t m_start;
    std::int64_t m_run;
    std::int64_t m_extent;
    std::size_t m_depth = 0;
    std::array<Dimension, maxDepth> m_dimensions; // Innermost first; only the first m_depth are set.
};

} // namespace pga
