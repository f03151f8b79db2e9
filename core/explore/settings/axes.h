#pragma once

#include "core/explore/settings/grid.h"
#include "core/readers/input/load_options.h"

namespace pga {

// Axes as users type them. All throw Error (BadSetting). `load` tells a kernel's parameters from dimensions.

constexpr std::size_t maxValuesPerAxis = 256;

/// Numbers are put in ascending order, the relative ones last, and names stay in theirs. Repeats are dropped.
Axis axisOf(std::string_view name, const std::vector<std::string>& values, const LoadOptions& load = {});

/// `list` has values, and ranges such as 2560:20480:2560 or 1:64:*2, with commas between them. If it is empty, the
/// setting's usual values stand. A comma that may be part of a number, as in "10,240" or "2,05", is refused.
Axis axisOf(std::string_view name, std::string_view list, const LoadOptions& load = {});

/// A parameter's usual values: doublings around a count, both truth values, or else only the one that it has now.
Axis axisAround(const std::string& parameter, const std::string& value);

/// The shortest list that gives its values.
std::string listOf(const Axis& axis);

/// The texts of the flags that choose a grid. Any may be empty.
struct GridFlags {
    std::string rows{}; ///< "NAME=LIST", or a name alone for its usual values.
    std::string columns{};
    std::string levels{}; ///< A list.
    std::string thresholds{};
};

/// Without rows and columns, it is level against threshold. With one of them, a knob that has a list is the other axis.
Grid gridOf(const GridFlags& flags, const LoadOptions& load = {});

/// The block of `grid` between two of its cells, with numbers added between theirs.
Grid refinedGrid(const Grid& grid, CellId from, CellId to);
/// The same for the block of a cell and its neighbours.
Grid refinedAround(const Grid& grid, CellId cell);

/// Those of its axis of levels, or else the standard ones.
std::vector<Bytes> levelsOf(const Grid& grid);

} // namespace pga
