#pragma once

#include "core/base/ir/module.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

namespace pga::lowering {

constexpr std::size_t maxLoops = 20;
/// A loop of this many steps is worth laying across the partitions.
constexpr std::int64_t enoughRows = partitionCount / 2;

/// One loop of a layer's nest. `None` acts as a loop of one step, so that it needs no special cases.
enum class Loop : std::uint8_t { First = 0, None = maxLoops };

/// Outermost first. It needs no heap, since every instruction makes a few.
class LoopList {
public:
    LoopList() = default;
    LoopList(std::initializer_list<Loop> loops) { append(loops); }

    std::size_t size() const { return m_size; }
    bool empty() const { return m_size == 0; }
    Loop* begin() { return m_loops.data(); }
    Loop* end() { return begin() + m_size; }
    const Loop* begin() const { return m_loops.data(); }
    const Loop* end() const { return begin() + m_size; }
    Loop operator[](std::size_t index) const { return m_loops[index]; }
    Loop front() const { return m_loops[0]; }

    /// `None` is left out.
    void append(Loop loop)
    {
        if (loop != Loop::None)
            m_loops.at(m_size++) = loop;
    }
    void append(std::span<const Loop> loops)
    {
        std::ranges::for_each(loops, [&](Loop loop) { append(loop); });
    }
    void prepend(Loop loop)
    {
        const std::size_t before = m_size;
        append(loop);
        std::ranges::rotate(*this, begin() + before);
    }
    void remove(Loop loop) { truncate(size() - std::ranges::remove(*this, loop).size()); }
    void truncate(std::size_t count) { m_size = static_cast<std::uint8_t>(std::min(count, size())); }

private:
    std::array<Loop, maxLoops> m_loops{};
    std::uint8_t m_size = 0;
};

class LoopSet {
public:
    LoopSet() = default;
    explicit LoopSet(const LoopList& loops);

    int size() const { return std::popcount(m_bits); }
    void insert(Loop loop) { m_bits |= bitOf(loop); }
    bool contains(Loop loop) const { return (m_bits & bitOf(loop)) != 0; }
    bool empty() const { return m_bits == 0; }

    LoopSet operator|(LoopSet other) const { return LoopSet(m_bits | other.m_bits); }
    LoopSet operator&(LoopSet other) const { return LoopSet(m_bits & other.m_bits); }
    LoopSet operator-(LoopSet other) const { return LoopSet(m_bits & ~other.m_bits); }
    bool operator==(const LoopSet&) const = default;

    LoopList list() const;
    /// The members of `loops` that are in this set, in their order.
    LoopList filter(const LoopList& loops) const;

    struct Iterator {
        std::uint32_t bits;
        Loop operator*() const { return static_cast<Loop>(std::countr_zero(bits)); }
        void operator++() { bits &= bits - 1; }
        bool operator==(const Iterator&) const = default;
    };
    Iterator begin() const { return {m_bits}; }
    static Iterator end() { return {0}; }

    static LoopSet all() { return LoopSet((1U << maxLoops) - 1); }
    static LoopSet of(Loop loop) { return LoopSet(bitOf(loop)); }

private:
    friend class PerLoop;

    explicit LoopSet(std::uint32_t bits)
        : m_bits(bits)
    {
    }
    static std::uint32_t bitOf(Loop loop) { return loop == Loop::None ? 0 : 1U << static_cast<unsigned>(loop); }

    std::uint32_t m_bits = 0;
};

/// A number for each loop.
class PerLoop {
public:
    explicit PerLoop(std::int64_t value = 0) { m_values.fill(value); }

    std::int64_t& operator[](Loop loop) { return m_values[static_cast<std::size_t>(loop)]; }
    std::int64_t operator[](Loop loop) const { return m_values[static_cast<std::size_t>(loop)]; }
    bool operator==(const PerLoop&) const = default;

    /// The loops whose number is not `usual`.
    LoopSet otherThan(std::int64_t usual) const
    {
        std::uint32_t bits = 0;
#pragma GCC unroll 20
        for (std::size_t loop = 0; loop < maxLoops; ++loop)
            bits |= (m_values[loop] != usual ? 1U : 0U) << loop;
        return LoopSet(bits);
    }

    /// Saturates instead of overflowing.
    std::int64_t product(LoopSet loops) const;

private:
    std::array<std::int64_t, maxLoops + 1> m_values{};
};

/// offset + the sum of step * counter, over all loops: an index or an address.
struct Affine {
    std::int64_t offset = 0;
    PerLoop step{};

    Affine& add(const Affine& other, std::int64_t factor);
    std::int64_t at(const PerLoop& counters) const;
    /// The loops that it depends on.
    LoopSet loops() const { return step.otherThan(0); }
    /// The loops of `order`, with the longest step first.
    LoopList byStep(LoopList order) const;

    bool operator==(const Affine&) const = default;
};

/// What lies across the partitions: `height` steps of `loop`, each with all the steps of `nested`, if there is one.
/// Further steps of `loop` lie beside those, in bands.
struct Rows {
    Loop loop = Loop::None;
    Loop nested = Loop::None;
    std::int64_t height = partitionCount;

    static Rows nesting(Loop outer, Loop inner, std::int64_t innerSteps)
    {
        return {outer, inner, partitionCount / innerSteps};
    }
    LoopSet loops() const { return LoopSet::of(loop) | LoopSet::of(nested); }
    bool operator==(const Rows&) const = default;
};

/// A block of a layer's loop nest, and how it lies across the partitions.
struct LoopBox {
    PerLoop first{0};
    PerLoop count{1};
    Rows rows{};

    /// The steps of the rows' own loop in one band.
    std::int64_t bandSteps() const { return std::min(count[rows.loop], rows.height); }
    std::int64_t partitions() const { return bandSteps() * count[rows.nested]; }
    std::int64_t bands() const { return ceilDiv(count[rows.loop], rows.height); }
    /// The loops that take several steps inside each partition.
    LoopSet freeLoops() const { return count.otherThan(1) - rows.loops(); }
    /// The elements in each partition.
    std::int64_t width() const;

    /// The same box with only the first step of `loops`.
    LoopBox pinned(LoopSet loops) const;
    LoopBox across(const Rows& other) const;
    /// Whether a tile of this box can stand in for one of `other`.
    bool holds(const LoopBox& other) const;
};

/// Cuts a box into smaller ones along some of its loops. Along the loop of its rows, every piece is either at most one
/// band or a whole number of them.
class TileGrid {
public:
    /// One piece that stands for several of its shape.
    struct Sample {
        std::int64_t index = 0;
        std::int64_t pieces = 1;
    };

    TileGrid(const LoopBox& whole, const PerLoop& extents, const LoopList& loops);

    std::int64_t size() const { return m_size; }
    /// Narrows `box` to piece number `index`, along the grid's loops only.
    LoopBox narrow(LoopBox box, std::int64_t index) const;
    LoopBox operator[](std::int64_t index) const { return narrow(m_whole, index); }
    /// A piece of each shape, in order. With `firstApart`, the first piece along each loop stands for itself alone.
    std::vector<Sample> samples(bool firstApart) const;

private:
    struct Cut {
        Loop loop;
        std::int64_t extent;
        std::int64_t body; ///< The steps before a last, partial band.
        std::int64_t pieces;
    };

    LoopBox m_whole;
    std::vector<Cut> m_cuts; // Innermost first.
    std::int64_t m_size = 1;
};

/// The size of the fewest like parts, of at most `most`, that cover `count`. For 10 and 8 it is 5.
std::int64_t evenPart(std::int64_t count, std::int64_t most);

/// The piece size, at most `limit`, that cuts `size` into the fewest and most even pieces.
std::int64_t evenExtent(std::int64_t size, std::int64_t limit);

/// Extents of at most `width` elements in all, filled from the last of `loops` on.
PerLoop extentsWithin(const LoopBox& box, const LoopList& loops, std::int64_t width);

} // namespace pga::lowering
