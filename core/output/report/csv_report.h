#pragma once

#include "core/explore/sweep/sweep_result.h"

namespace pga {

/// Rows for the baseline, the stock cell, the best cell and then the grid. No text in it reads as a formula.
std::string gridCsv(const SweepResult& result, std::string_view moduleName, std::string_view targetName);

} // namespace pga
