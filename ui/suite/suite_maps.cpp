#include "ui/suite/suite_maps.h"

#include "core/explore/suite/suite_summary.h"
#include "ui/text.h"

namespace pga {

Heatmap suiteHeatmapOf(const SuiteResult& suite, const SuiteCells& cells, const QString& label,
                       double SuiteCell::* figure)
{
    const Grid& grid = suite.grid();
    const CellId stock = suite.stockId();
    Heatmap map{.grid = shownGridOf(grid),
                .label = label,
                .unit = u"of cycles ÷ stock"_s,
                .isRatio = true,
                .decimals = 3,
                .note = u"lower is better"_s};
    const CellId best = bestOf(cells);
    for (const CellId id : grid.cells()) {
        HeatCell shown{.isWinner = id == best, .isStock = id == stock};
        if (!cells.empty()) {
            shown.state = cells[id].feasible() ? CellState::Scored : CellState::Infeasible;
            shown.value = cells[id].*figure;
            shown.isMisfit = cells[id].feasible() && cells[id].misfits > 0;
            shown.isLate = cells[id].feasible() && suite.settings.goal.maxLatency && !cells[id].cost;
            shown.isNearTie = figure == &SuiteCell::geometricMean && best.valid() && id != best
                && cells[id].standing().keepsUpWith(cells[best].standing());
        }
        map.cells.add(shown);
    }
    return map;
}

QString describe(const Grid& grid, const SuiteCells& cells, CellId id)
{
    const SuiteCell& cell = cells[id];
    const QString point = pointText(grid, id) + u'\n';
    if (!cell.feasible())
        return point + u"Infeasible for "_s + toQString(cell.worstModule);
    return point
        + u"geometric mean: %1\nworst case: %2, in %3"_s.arg(QString::number(cell.geometricMean, 'f', 4),
                                                             QString::number(cell.worst, 'f', 4),
                                                             toQString(cell.worstModule))
        + (grid.isScenario() ? u"\nthroughput: %1 times the stock cell's"_s.arg(cell.throughput, 0, 'f', 3)
                             : QString());
}

} // namespace pga
