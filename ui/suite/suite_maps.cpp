#include "ui/suite/suite_maps.h"

#include "core/explore/suite/suite_summary.h"
#include "ui/text.h"

namespace pga {

Heatmap suiteHeatmapOf(const Grid& grid, const SuiteCells& cells, const QString& label, double SuiteCell::* figure)
{
    Heatmap map{.grid = grid,
                .label = label,
                .unit = u"of cycles ÷ stock"_s,
                .isRatio = true,
                .decimals = 3,
                .note = u"lower is better"_s};
    const CellId best = bestOf(cells);
    for (const CellId id : grid.cells()) {
        HeatCell shown{.isWinner = id == best, .isStock = grid.knobsOf(id) == stockKnobs};
        if (!cells.empty()) {
            shown.state = cells[id].feasible() ? CellState::Scored : CellState::Infeasible;
            shown.value = cells[id].*figure;
            shown.isNearTie = figure == &SuiteCell::geometricMean && cells[id].feasible() && id != best
                && cells[id].standing().keepsUpWith(cells[best].standing());
        }
        map.cells.add(shown);
    }
    return map;
}

QString describe(const SuiteCell& cell)
{
    const QString knobs =
        u"level %1, threshold %2\n"_s.arg(cell.knobs.level.value).arg(thresholdText(cell.knobs.threshold));
    if (!cell.feasible())
        return knobs + u"Infeasible for "_s + toQString(cell.worstModule);
    return knobs
        + u"geometric mean: %1\nworst case: %2, in %3"_s.arg(QString::number(cell.geometricMean, 'f', 4),
                                                             QString::number(cell.worst, 'f', 4),
                                                             toQString(cell.worstModule));
}

} // namespace pga
