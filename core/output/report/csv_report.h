#pragma once

#include "core/explore/sweep/sweep_result.h"

namespace pga {

/// One quoted field, which no spreadsheet reads as a formula.
std::string csvText(std::string_view text);

/// Rows for the baseline, the stock cell, the best cell and then the grid. `loading` is from loadingTextOf.
std::string gridCsv(const SweepResult& result, std::string_view moduleName, std::string_view targetName,
                    std::string_view loading);

} // namespace pga
