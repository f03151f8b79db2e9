#pragma once

#include "core/base/support/ids.h"

#include <array>
#include <bit>

namespace pga {

/// A task's place among all tasks, from the most urgent on.
using Rank = Id<struct RankTag>;

/// A set of ranks that knows its least. It is a bit for each, under two levels of bits that say which words have any.
/// Every load of a module waits in one from the start, and a heap of so many would miss the cache at each level.
class RankSet {
public:
    RankSet() = default;
    explicit RankSet(std::size_t bound)
    {
        for (std::vector<Word>& level : m_levels) {
            bound = bound / wordBits + 1;
            level.resize(bound);
        }
    }

    bool empty() const { return !m_first.valid(); }
    /// Of an empty set this is not valid, and so after every rank.
    Rank first() const { return m_first; }

    void insert(Rank rank)
    {
        std::uint32_t index = rank.value;
        for (std::vector<Word>& level : m_levels) {
            level[index / wordBits] |= bitOf(index);
            index /= wordBits;
        }
        m_first.value = std::min(m_first.value, rank.value);
    }

    /// It need not be there.
    void erase(Rank rank)
    {
        std::uint32_t index = rank.value;
        std::size_t level = 0;
        for (; level < m_levels.size() && (m_levels[level][index / wordBits] &= ~bitOf(index)) == 0; ++level)
            index /= wordBits;
        if (rank == m_first)
            m_first = level < m_levels.size() ? firstUnder(level, index / wordBits) : firstFrom(index);
    }

private:
    using Word = std::uint64_t;
    static constexpr std::uint32_t wordBits = 64;

    static Word bitOf(std::uint32_t index) { return Word{1} << (index % wordBits); }

    /// For a word that has some bit.
    Rank firstUnder(std::size_t level, std::size_t word) const
    {
        for (std::size_t below = level + 1; below-- > 0;)
            word = word * wordBits + static_cast<std::size_t>(std::countr_zero(m_levels[below][word]));
        return Rank(word);
    }

    /// From a word of the top level on. It has sixteen for four million ranks.
    Rank firstFrom(std::size_t word) const
    {
        for (; word < m_levels.back().size(); ++word) {
            if (m_levels.back()[word] != 0)
                return firstUnder(m_levels.size() - 1, word);
        }
        return {};
    }

    std::array<std::vector<Word>, 3> m_levels;
    Rank m_first;
};

} // namespace pga
