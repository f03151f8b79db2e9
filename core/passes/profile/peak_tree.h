#pragma once

#include "core/base/support/units.h"

#include <bit>
#include <vector>

namespace pga {

/// A level that goes up or down at each of a row of places, as memory in use does. It finds the highest level over a
/// stretch in logarithmic time. Most stretches are short and are simply walked, so a change only marks its block, and
/// the tree over the blocks is mended when a long stretch needs it.
class PeakTree {
public:
    /// Both are relative to the level before it, so the peak is never negative.
    struct Stretch {
        Bytes rise;
        Bytes peak;

        Stretch then(Stretch next) const { return {rise + next.rise, std::max(peak, rise + next.peak)}; }
    };

    PeakTree() = default;
    explicit PeakTree(std::vector<Bytes> steps);

    Bytes stepAt(std::size_t place) const { return m_steps[place]; }

    /// Raises the level from `place` on.
    void add(std::size_t place, Bytes change)
    {
        m_steps[place] += change;
        for (std::size_t node = m_leaves + place / blockSize; node > 0 && !m_nodes[node].isStale; node /= 2)
            m_nodes[node].isStale = true;
    }

    /// The steps in [begin, end).
    Stretch over(std::size_t begin, std::size_t end);

private:
    static constexpr std::size_t blockSize = 16;

    struct Node {
        Stretch stretch;
        bool isStale = true; ///< Then so are all above it.
    };

    Stretch walk(std::size_t begin, std::size_t end) const;
    Stretch stretchOf(std::size_t node);

    std::vector<Bytes> m_steps;
    std::size_t m_leaves = 0;
    std::vector<Node> m_nodes; // Node n sums up nodes 2n and 2n + 1, and a leaf one block.
};

} // namespace pga
