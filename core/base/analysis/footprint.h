#pragma once

#include "core/base/analysis/lattice.h"
#include "core/base/ir/module.h"

#include <vector>

namespace pga {

/// Rows, and bytes within them, of a tensor that is cut into rows of some pitch.
struct Box {
    Interval rows;
    Interval columns;

    bool empty() const { return rows.empty() || columns.empty(); }
    bool contains(const Box& other) const { return rows.contains(other.rows) && columns.contains(other.columns); }
    bool overlaps(const Box& other) const { return rows.overlaps(other.rows) && columns.overlaps(other.columns); }
    Box hull(const Box& other) const { return {rows.hull(other.rows), columns.hull(other.columns)}; }
    Box intersection(const Box& other) const
    {
        return {rows.intersection(other.rows), columns.intersection(other.columns)};
    }

    auto operator<=>(const Box&) const = default;
};

/// The same bytes in each of a set of rows.
struct Patch {
    Lattice rows;
    Lattice columns;

    Box hull() const { return {rows.hull(), columns.hull()}; }
};

/// The bytes that one access touches. Most accesses are a single patch. Keep one object and assign to it in loops.
class Footprint {
public:
    static constexpr std::int64_t usualRuns = 1 << 14;

    /// `pitch` is positive. An access too ragged to list in `maxRuns` runs is blurred.
    void assign(const Module& module, const Operand& access, Bytes pitch, std::int64_t maxRuns = usualRuns);

    const std::vector<Patch>& patches() const { return m_patches; }
    /// The patches cover more than the access touches.
    bool isBlurred() const { return m_blurred; }
    Box hull() const;
    bool overlaps(const Footprint& other) const;

private:
    void addParts(std::int64_t start, std::int64_t run, std::span<const Pair> pairs);
    bool addPatch(std::int64_t start, std::int64_t run, std::span<const Pair> pairs);
    void addRun(Interval bytes);
    void blur(Interval bytes);

    std::vector<Patch> m_patches;
    std::int64_t m_pitch = 1;
    std::int64_t m_runsLeft = 0;
    bool m_blurred = false;
};

/// The hull of an access's footprint. For one that keeps within its rows, as most do, it needs no footprint.
Box hullOf(const Module& module, const Operand& access, Bytes pitch);

} // namespace pga
