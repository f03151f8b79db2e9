#pragma once

#include "core/explore/sweep/grid.h"

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pga {

enum class Knob : std::uint8_t { Level, Threshold };

/// Whether `same` holds for each cell and the one that has the knob at its lowest instead.
bool isIdle(const Grid& grid, Knob knob, const std::function<bool(CellId, CellId)>& same);

/// For a knob that changes nothing, the words that follow "The level changes nothing". Otherwise nothing.
using Idleness = std::function<std::optional<std::string>(Knob)>;

/// Says which knobs change nothing, and for which of the others `best` is on the grid's edge. `bestName` starts that
/// sentence.
void addKnobFindings(const Grid& grid, CellId best, std::string_view bestName, const Idleness& idleness,
                     std::vector<std::string>& findings);

} // namespace pga
