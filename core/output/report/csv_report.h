#pragma once

#include "core/explore/evaluate/overview.h"
#include "core/explore/sweep/sweep_result.h"

namespace pga {

/// One quoted field, which no spreadsheet reads as a formula.
std::string csvText(std::string_view text);

/// One field for all of them.
std::string csvWarnings(const std::vector<std::string>& warnings);

/// The last columns: one for each axis that is no knob, each after a comma. They are empty if `cell` is not valid.
std::string axisHeadings(const Grid& grid);
std::string axisFields(const Grid& grid, CellId cell);

/// Rows for the baseline, the stock cell, the best cell and then the grid. By parts, the column "loading" has --parts.
std::string gridCsv(const SweepResult& result, std::string_view moduleName, const Overview& overview);

} // namespace pga
