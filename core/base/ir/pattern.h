#pragma once

#include "core/base/support/ids.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

namespace pga {

/// One dimension of an access: `count` elements, `step` elements apart. Step 0 broadcasts; steps may be negative.
struct Pair {
    std::int64_t step = 0;
    std::int64_t count = 1;

    bool operator==(const Pair&) const = default;
};

/// The shape of an access, outermost pair first. The first pair walks the partitions.
class Pattern {
public:
    static constexpr std::size_t maxPairs = 12;

    Pattern() = default;
    Pattern(std::initializer_list<Pair> pairs);

    /// Throws Error (Unsupported) past maxPairs.
    void append(Pair pair);

    std::size_t size() const { return m_size; }
    bool empty() const { return m_size == 0; }
    const Pair& operator[](std::size_t index) const { return m_pairs[index]; }
    Pair& operator[](std::size_t index) { return m_pairs[index]; }
    const Pair* begin() const { return m_pairs.data(); }
    const Pair* end() const { return m_pairs.data() + m_size; }
    /// All pairs but the first.
    std::span<const Pair> freePairs() const { return {empty() ? end() : begin() + 1, end()}; }

    /// Elements visited, counting repeats.
    std::int64_t elements() const;
    /// Elements in a row of the innermost pairs.
    std::int64_t contiguousRun() const;
    /// The lowest and highest element reached, relative to the access's offset.
    std::int64_t lowestReach() const;
    std::int64_t highestReach() const;

    bool operator==(const Pattern& other) const { return std::ranges::equal(*this, other); }

private:
    std::size_t m_size = 0;
    std::array<Pair, maxPairs> m_pairs;
};

using PatternId = Id<struct PatternTag>;

/// Stores each distinct pattern once. A module has millions of operands but few shapes.
class PatternTable {
public:
    PatternId intern(const Pattern& pattern);

    const Pattern& operator[](PatternId id) const { return m_patterns[id]; }
    std::size_t size() const { return m_patterns.size(); }

private:
    PatternId& slotFor(const Pattern& pattern);

    IdVector<PatternId, Pattern> m_patterns;
    std::vector<PatternId> m_slots; // Open addressing; the size is a power of two.
};

} // namespace pga
