#pragma once

#include "core/base/ir/module.h"

#include <array>
#include <bit>
#include <vector>

namespace pga::lowering {

constexpr std::size_t maxLoops = 20;
/// A loop of this many steps is worth laying across the partitions.
constexpr std::int64_t enoughRows = partitionCount / 2;

/// One loop of a layer's nest. `None` acts as a loop of one step, so that it needs no special cases.
enum class Loop : std::uint8_t { None = maxLoops };

/// Outermost first.
using LoopList = std::vector<Loop>;

class LoopSet {
public:
    LoopSet() = default;
    explicit LoopSet(const LoopList& loops);

    void insert(Loop loop) { m_bits |= bitOf(loop); }
    bool contains(Loop loop) const { return (m_bits & bitOf(loop)) != 0; }
    bool empty() const { return m_bits == 0; }

    LoopSet operator|(LoopSet other) const { return LoopSet(m_bits | other.m_bits); }
    LoopSet operator&(LoopSet other) const { return LoopSet(m_bits & other.m_bits); }
    LoopSet operator-(LoopSet other) const { return LoopSet(m_bits & ~other.m_bits); }
    bool operator==(const LoopSet&) const = default;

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
    LoopSet loops() const;
    /// The loops of `order`, with the longest step first.
    LoopList byStep(LoopList order) const;

    bool operator==(const Affine&) const = default;
};

/// A block of a layer's loop nest, and the loop that lies across the partitions.
/// Past 128 steps of that loop, further bands of 128 lie beside the first.
struct LoopBox {
    PerLoop first{0};
    PerLoop count{1};
    Loop partition = Loop::None;

    std::int64_t rows() const { return std::min(count[partition], partitionCount); }
    std::int64_t bands() const { return ceilDiv(count[partition], partitionCount); }
    /// The loops that take several steps inside each partition.
    LoopSet freeLoops() const;

    /// The same box with only the first step of `loops`.
    LoopBox pinned(LoopSet loops) const;
    LoopBox across(Loop loop) const;
    /// Whether a tile of this box can stand in for one of `other`.
    bool holds(const LoopBox& other) const;
};

/// Cuts a box into smaller ones along some of its loops. Along the partition loop, every piece is either at most one
/// band or a whole number of them.
class TileGrid {
public:
    TileGrid(const LoopBox& whole, const PerLoop& extents, const LoopList& loops);

    std::int64_t size() const { return m_size; }
    /// Narrows `box` to piece number `index`, along the grid's loops only.
    LoopBox narrow(LoopBox box, std::int64_t index) const;
    LoopBox operator[](std::int64_t index) const { return narrow(m_whole, index); }

    struct Iterator {
        const TileGrid* grid;
        std::int64_t index;
        LoopBox operator*() const { return (*grid)[index]; }
        void operator++() { ++index; }
        bool operator==(const Iterator&) const = default;
    };
    Iterator begin() const { return {this, 0}; }
    Iterator end() const { return {this, m_size}; }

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

/// The piece size, at most `limit`, that cuts `size` into the fewest and most even pieces.
std::int64_t evenExtent(std::int64_t size, std::int64_t limit);

} // namespace pga::lowering
