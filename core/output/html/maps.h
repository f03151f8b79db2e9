#pragma once

#include "core/explore/record/diff.h"
#include "core/explore/suite/suite_result.h"
#include "core/output/html/page.h"

namespace pga {

/// What one heatmap shows.
struct MapFigures {
    std::string title{};
    IdVector<CellId, std::optional<double>> values{}; ///< Positive. Nothing where the cell is infeasible.
    std::string (*textOf)(double) = nullptr;
    bool higherIsBetter = false;
    bool isRatio = false; ///< Then 1 is neutral.
};

/// The heatmaps of one result.
struct Maps {
    Grid grid;
    std::vector<MapFigures> maps; ///< None if the result has no cells.
    CellId best{}; ///< Neither this nor the next need be valid.
    CellId stock{};
};

Maps mapsOf(const SweepResult& result);
Maps mapsOf(const SuiteResult& result);
Maps mapsOf(const RecordDiff& diff);

/// For a page: tables side by side, with a key to the marks of the best and the stock cell.
Html mapsHtml(const Maps& maps);
/// The same as a picture that stands alone, for a notebook. Both are empty if there is no map.
std::string svgOf(const Maps& maps);

} // namespace pga
