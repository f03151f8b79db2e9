#pragma once

#include "core/explore/settings/grid.h"

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pga {

/// Whether `same` holds for each cell and the one that has the axis's first value instead.
bool isIdle(const Grid& grid, const Axis& axis, const std::function<bool(CellId, CellId)>& same);

/// Whether it has the first or the last of several values of a numeric axis.
bool isOnEdge(const Grid& grid, CellId cell);

/// For an axis that changes nothing, the words that follow "The level changes nothing". Otherwise nothing.
using Idleness = std::function<std::optional<std::string>(const Axis&)>;

/// Says which axes change nothing, and for which of the other numeric ones `best` is on the grid's edge. `bestName`
/// starts that sentence, and there is none without a valid `best`.
void addAxisFindings(const Grid& grid, CellId best, std::string_view bestName, const Idleness& idleness,
                     std::vector<std::string>& findings);

} // namespace pga
