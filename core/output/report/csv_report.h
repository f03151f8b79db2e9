#pragma once

#include "core/explore/sweep/overview.h"
#include "core/explore/sweep/sweep_result.h"

namespace pga {

/// One quoted field, which no spreadsheet reads as a formula.
std::string csvText(std::string_view text);

/// One field for all of them.
std::string csvWarnings(const std::vector<std::string>& warnings);

/// Rows for the baseline, the stock cell, the best cell and then the grid. By parts, the column "loading" has --parts.
std::string gridCsv(const SweepResult& result, std::string_view moduleName, const Overview& overview);

} // namespace pga
