#include "app/explorer/sweep_presenter.h"

#include "app/explorer/summary_content.h"
#include "core/explore/sweep/scenario.h"
#include "ui/heatmap/heatmap_panel.h"
#include "ui/log_panel.h"
#include "ui/scatter_view.h"
#include "ui/text.h"

#include <QMenu>

namespace pga::explorer {

SweepPresenter::SweepPresenter(Workbench& bench)
    : m_bench(bench)
    , m_session(bench.session)
{
    const Panels& panels = bench.panels;
    const Actions& actions = bench.actions;
    const auto choose = [this](CellId cell) {
        m_bench.actions.inspectBaseline->setChecked(false);
        m_session.select(m_session.result().grid.pointOf(cell));
    };
    const auto describeCell = [this](CellId cell) { return hoverText(cell); };
    panels.heatmaps->setHoverText(describeCell);
    panels.scatter->setHoverText(describeCell);
    connect(panels.heatmaps, &HeatmapPanel::cellChosen, this, choose);
    connect(panels.scatter, &ScatterView::cellChosen, this, choose);
    connect(panels.heatmaps, &HeatmapPanel::measureChanged, this, &SweepPresenter::refresh);
    connect(panels.heatmaps, &HeatmapPanel::menuRequested, this, [&](QPoint place) { actions.cellMenu->popup(place); });
    m_session.onChange(Session::AnyChange, this, &SweepPresenter::refresh);

    connect(actions.selectWinner, &QAction::triggered, this, [this] {
        m_bench.actions.inspectBaseline->setChecked(false);
        m_session.select({});
    });
    connect(actions.selectStock, &QAction::triggered, this, [=, this] { choose(m_session.result().stockId); });
    connect(actions.pin, &QAction::triggered, this, [this] {
        const Grid& grid = m_session.result().grid;
        const CellId id = m_session.selected();
        if (const std::optional<Cell> cell = m_session.selectedCell())
            pin({.splitting = splittingOf(cell->knobs),
                 .cell = *cell,
                 .point = grid.pointOf(id),
                 .label = cellText(grid, id)});
    });
    connect(actions.pinBaseline, &QAction::triggered, this,
            [this] { pin({.cell = {.score = *m_session.cellBaseline()}, .label = u"baseline"_s}); });
    connect(actions.unpin, &QAction::triggered, this, [this] { m_session.setReference(std::nullopt); });
    connect(actions.showRatios, &QAction::toggled, this, &SweepPresenter::refresh);
}

void SweepPresenter::pin(Reference reference)
{
    m_bench.jobs.abandon(JobKind::OpenOther);
    reference.document = m_session.cellDocument();
    m_session.setReference(std::move(reference));
}

/// Scenarios are read by throughput and latency, and choices by memeff and cycles.
void SweepPresenter::followKindOfMap()
{
    const bool isScenario = m_session.result().grid.isScenario();
    if (std::exchange(m_showsScenarios, isScenario) == isScenario)
        return;
    HeatmapPanel& maps = *m_bench.panels.heatmaps;
    const QSignalBlocker refreshesNext(maps);
    maps.setMeasure(Side::Left, measureWithKey(isScenario ? "items_per_second" : "memeff"));
    maps.setMeasure(Side::Right, measureWithKey(isScenario ? "time_us" : "cycles"));
}

void SweepPresenter::refresh()
{
    followKindOfMap();
    const Panels& panels = m_bench.panels;
    const SweepResult& result = m_session.result();
    const CellId selected = m_session.selected();
    for (const Side side : {Side::Left, Side::Right})
        panels.heatmaps->setHeatmap(side, heatmapFor(panels.heatmaps->measure(side)));
    panels.heatmaps->setSelected(selected);
    followFlatness();
    panels.scatter->setSweep(result);
    panels.scatter->setSelected(selected);
    panels.log->setSweep(result);
    panels.log->setSelected(selected);
    panels.summary->setContent(summaryOf(m_bench));

    const Actions& actions = m_bench.actions;
    actions.selectWinner->setEnabled(winnerOf(result).valid());
    actions.selectStock->setEnabled(result.stockId.valid());
    actions.pin->setEnabled(m_session.selectedCell() && m_session.cellDocument());
    actions.pinBaseline->setEnabled(m_session.cellBaseline().has_value());
    actions.unpin->setEnabled(m_session.reference().has_value());
    actions.showRatios->setEnabled(m_session.reference().has_value());
}

Heatmap SweepPresenter::differencesIn(const Measure& measure) const
{
    const Reference& reference = *m_session.reference();
    const auto [earlier, later] = m_session.sideNames();
    Heatmap map = differenceHeatmapOf(m_session.result(), measure, *reference.sweep(), earlier);
    if (reference.isLater)
        map = inverted(std::move(map));
    map.unit = u"of %1 %2"_s.arg(later, map.unit);
    return map;
}

/// A strip stays one while a new sweep has shown nothing else, so that the window does not jump.
void SweepPresenter::followFlatness()
{
    HeatmapPanel& maps = *m_bench.panels.heatmaps;
    const bool isStrip =
        std::exchange(m_lastGrid, m_session.result().grid) == m_session.result().grid && maps.isStrip();
    // The maps of a comparison, or of a test of schedules, were asked for.
    const bool isAskedFor = m_session.reference() || m_session.findings().sensitivity;
    if (isAskedFor || (!m_session.isComplete() && !isStrip))
        maps.setFlatNote({});
    else if (m_session.scoredCount() > 0)
        maps.setFlatNote(toQString(flatNote(m_session.result())));
}

Heatmap SweepPresenter::heatmapFor(const Measure& measure) const
{
    const SweepResult& result = m_session.result();
    const std::optional<Reference>& reference = m_session.reference();
    const std::optional<Sensitivity>& sensitivity = m_session.findings().sensitivity;
    Heatmap map;
    if (measure.source.part == Measure::Part::Spread)
        map = scheduleHeatmapOf(result, measure, sensitivity ? &*sensitivity : nullptr);
    else if (!reference || !m_bench.actions.showRatios->isChecked())
        map = heatmapOf(result, measure);
    else if (reference->sweep() != nullptr)
        map = differencesIn(measure);
    else
        map = ratioHeatmapOf(result, measure, reference->cell, m_session.referenceName());

    for (const CellId cell : result.grid.cells()) {
        if (m_session.isRunning(cell))
            map.cells[cell].state = CellState::Running;
    }
    if (const CellId pinned = reference ? result.grid.cellWith(reference->point) : CellId(); pinned.valid())
        map.cells[pinned].isPinned = true;
    if (const DocumentPointer& document = m_session.document()) {
        map.axisNotes = {toQString(ownValueText(result.grid.rows, result.grid, document->overview())),
                         toQString(ownValueText(result.grid.columns, result.grid, document->overview()))};
    }
    return map;
}

QString SweepPresenter::hoverText(CellId id) const
{
    const SweepResult& result = m_session.result();
    QStringList lines{pointText(result.grid, id)};
    const std::optional<Cell>& cell = result.cells[id];
    if (!cell)
        return lines.front() + (m_session.isRunning(id) ? u"\nRunning"_s : u"\nNot scored yet"_s);
    lines << describe(*cell);
    if (!cell->score.feasible())
        return lines.join(u'\n');
    if (const Cycles bound = cell->overview->boundCycles(); bound > Cycles(0))
        lines << u"over the lower bound: "_s + excessText(cell->score.cycles, bound);
    if (const std::optional<Sensitivity>& sensitivity = m_session.findings().sensitivity) {
        const Spread& spread = sensitivity->cells[id];
        lines << u"in %1 schedules: %2 to %3 cycles, %4 wins"_s.arg(sensitivity->schedules)
                     .arg(grouped(spread.least.value), grouped(spread.most.value))
                     .arg(spread.wins);
    }
    return lines.join(u'\n');
}

} // namespace pga::explorer
