#pragma once

#include "core/explore/suite/suite_result.h"
#include "ui/heatmap/heatmap.h"

namespace pga {

/// Of the geometric mean or the worst case. With no `cells` yet, all are pending.
Heatmap suiteHeatmapOf(const SuiteResult& suite, const SuiteCells& cells, const QString& label,
                       double SuiteCell::* figure);

/// A cell's exact values, a line each, as plain text.
QString describe(const Grid& grid, const SuiteCells& cells, CellId id);

} // namespace pga
