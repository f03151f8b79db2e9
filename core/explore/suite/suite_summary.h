#pragma once

#include "core/explore/suite/suite_result.h"
#include "core/explore/sweep/summary.h"

namespace pga {

/// Which one cell to ship for all the modules. `cells` are those of `result`.
Summary summarize(const SuiteResult& result, const SuiteCells& cells);

/// "30 modules: 24 swept, 3 identical to another, 2 from records, 1 failed."
std::string originsText(const SuiteResult& result);

/// "+1.2%" for 1.012, and "0.0%" for what rounds to that.
std::string percentOverText(double ratio);

} // namespace pga
