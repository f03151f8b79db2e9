#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/suite/suite_result.h"

namespace pga {

/// "modules", "cells", "best", "advice" and the summary. This is `pga suite --json`.
void writeSuiteMembers(JsonWriter& json, const SuiteResult& result);

/// The titles, and a row for each module that counts. `shared` is the suite's best cell.
std::vector<std::vector<std::string>> moduleRowsOf(const SuiteResult& result, CellId shared);

/// The two maps, a row for each module, and the summary.
std::string suiteText(const SuiteResult& result);

/// Rows for the best cell, the grid, and then the modules.
std::string suiteCsv(const SuiteResult& result);

} // namespace pga
