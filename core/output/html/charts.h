#pragma once

#include "core/explore/inspect/inspection.h"
#include "core/output/html/page.h"

#include <functional>

namespace pga {

/// What a heatmap on a page shows.
struct MapFigures {
    std::string title{};
    std::function<std::optional<double>(CellId)> valueOf{}; ///< Positive. Nothing where the cell is infeasible.
    std::function<std::string(double)> textOf{};
    bool higherIsBetter = false;
    bool isRatio = false; ///< Then 1 is neutral.
};

/// Side by side, with a key to the marks of the best and the stock cell. Neither need be valid.
Html mapsHtml(const Grid& grid, const std::vector<MapFigures>& maps, CellId best, CellId stock);

/// One stacked bar, and its key.
Html timeBarHtml(const CyclesByCause& time);

// These need a feasible run.
Html flameHtml(const Inspection& run);
Html rooflineHtml(const Inspection& run);

} // namespace pga
