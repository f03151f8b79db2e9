#pragma once

#include "core/base/support/ids.h"
#include "core/passes/split/knobs.h"

#include <vector>

namespace pga {

/// A place in grid order: level is the outer loop, threshold the inner.
using CellId = Id<struct CellTag>;

struct Grid {
    std::vector<Bytes> levels{}; ///< Ascending.
    std::vector<Threshold> thresholds{}; ///< Ascending.

    /// Levels 2560 to 20480 against thresholds 1.05 to 2.80, eight of each.
    static Grid standard()
    {
        Grid grid;
        for (std::int64_t step = 0; step < 8; ++step) {
            grid.levels.emplace_back(2560 * (step + 1));
            grid.thresholds.push_back({105 + 25 * step});
        }
        return grid;
    }

    std::size_t size() const { return levels.size() * thresholds.size(); }
    auto cells() const { return idRange<CellId>(0, size()); }
    CellId cellAt(std::size_t levelIndex, std::size_t thresholdIndex) const
    {
        return CellId(levelIndex * thresholds.size() + thresholdIndex);
    }
    std::size_t levelIndexOf(CellId cell) const { return cell.value / thresholds.size(); }
    std::size_t thresholdIndexOf(CellId cell) const { return cell.value % thresholds.size(); }
    Knobs knobsOf(CellId cell) const { return {levels[levelIndexOf(cell)], thresholds[thresholdIndexOf(cell)]}; }

    bool operator==(const Grid&) const = default;
};

/// The place of `knobs` in the grid; no valid id if they are not in it.
CellId cellWith(const Grid& grid, Knobs knobs);

/// The block of `grid` between two of its cells, with values added between theirs.
Grid refinedGrid(const Grid& grid, CellId from, CellId to);
/// The same for the block of a cell and its neighbours.
Grid refinedAround(const Grid& grid, CellId cell);

} // namespace pga
