#pragma once

#include "core/base/support/units.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace pga {

/// A level that goes up or down at each of a row of places, as memory in use does. Changing a step, and finding the
/// highest level over a stretch, both take logarithmic time.
class PeakTree {
public:
    /// Both are relative to the level before it, so the peak is never negative.
    struct Stretch {
        Bytes rise;
        Bytes peak;

        Stretch then(Stretch next) const { return {rise + next.rise, std::max(peak, rise + next.peak)}; }
    };

    PeakTree() = default;
    explicit PeakTree(const std::vector<Bytes>& steps)
        : m_leaves(std::bit_ceil(steps.size() + 1))
        , m_nodes(2 * m_leaves)
    {
        for (std::size_t place = 0; place < steps.size(); ++place)
            m_nodes[m_leaves + place] = leafOf(steps[place]);
        for (std::size_t node = m_leaves - 1; node > 0; --node)
            sumUp(node);
    }

    Bytes stepAt(std::size_t place) const { return m_nodes[m_leaves + place].rise; }

    /// Raises the level from `place` on.
    void add(std::size_t place, Bytes change)
    {
        m_nodes[m_leaves + place] = leafOf(stepAt(place) + change);
        for (std::size_t node = (m_leaves + place) / 2; node > 0; node /= 2)
            sumUp(node);
    }

    /// The steps in [begin, end).
    Stretch over(std::size_t begin, std::size_t end) const
    {
        Stretch left;
        Stretch right;
        for (std::size_t low = m_leaves + begin, high = m_leaves + end; low < high; low /= 2, high /= 2) {
            if (low % 2 == 1)
                left = left.then(m_nodes[low++]);
            if (high % 2 == 1)
                right = m_nodes[--high].then(right);
        }
        return left.then(right);
    }

private:
    static Stretch leafOf(Bytes step) { return {step, std::max(step, Bytes())}; }
    void sumUp(std::size_t node) { m_nodes[node] = m_nodes[2 * node].then(m_nodes[2 * node + 1]); }

    std::size_t m_leaves = 0;
    std::vector<Stretch> m_nodes; // Node n sums up nodes 2n and 2n + 1.
};

} // namespace pga
