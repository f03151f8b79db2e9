#include "app/explorer/sweep_presenter.h"

#include "app/explorer/summary_content.h"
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
        m_session.select(m_session.result().grid.knobsOf(cell));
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
        m_session.select(std::nullopt);
    });
    connect(actions.selectStock, &QAction::triggered, this,
            [=, this] { choose(cellWith(m_session.result().grid, stockKnobs)); });
    connect(actions.pin, &QAction::triggered, this, [this] {
        if (const std::optional<Cell> cell = m_session.selectedCell())
            pin(cell->knobs, *cell);
    });
    connect(actions.pinBaseline, &QAction::triggered, this,
            [this] { pin(std::nullopt, {.score = *m_session.result().baseline}); });
    connect(actions.unpin, &QAction::triggered, this, [this] { m_session.setReference(std::nullopt); });
    connect(actions.showRatios, &QAction::toggled, this, &SweepPresenter::refresh);
}

void SweepPresenter::pin(std::optional<Knobs> knobs, const Cell& cell)
{
    m_bench.jobs.abandon(JobKind::OpenOther);
    m_session.setReference(Reference{m_session.document(), knobs, cell});
}

void SweepPresenter::refresh()
{
    const Panels& panels = m_bench.panels;
    const SweepResult& result = m_session.result();
    const CellId selected = m_session.selected();
    for (const Side side : {Side::Left, Side::Right})
        panels.heatmaps->setHeatmap(side, heatmapFor(panels.heatmaps->measure(side)));
    panels.heatmaps->setSelected(selected);
    panels.scatter->setSweep(result);
    panels.scatter->setSelected(selected);
    panels.log->setSweep(result);
    panels.log->setSelected(selected);
    panels.summary->setContent(summaryOf(m_bench));

    const Actions& actions = m_bench.actions;
    actions.selectWinner->setEnabled(winnerOf(result).valid());
    actions.selectStock->setEnabled(cellWith(result.grid, stockKnobs).valid());
    actions.pin->setEnabled(m_session.selectedCell().has_value());
    actions.pinBaseline->setEnabled(result.baseline.has_value());
    actions.unpin->setEnabled(m_session.reference().has_value());
    actions.showRatios->setEnabled(m_session.reference().has_value());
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
    else if (const SweepResult* other = reference->sweep())
        map = differenceHeatmapOf(result, measure, *other, m_session.referenceName());
    else
        map = ratioHeatmapOf(result, measure, reference->cell, m_session.referenceName());

    for (const CellId cell : result.grid.cells()) {
        if (m_session.isRunning(cell))
            map.cells[cell].state = CellState::Running;
        map.cells[cell].isPinned = reference && reference->knobs == result.grid.knobsOf(cell);
    }
    return map;
}

QString SweepPresenter::hoverText(CellId id) const
{
    const SweepResult& result = m_session.result();
    const Knobs knobs = result.grid.knobsOf(id);
    QStringList lines{u"level %1, threshold %2"_s.arg(knobs.level.value).arg(thresholdText(knobs.threshold))};
    const std::optional<Cell>& cell = result.cells[id];
    if (!cell)
        return lines.front() + (m_session.isRunning(id) ? u"\nRunning"_s : u"\nNot scored yet"_s);
    lines << describe(*cell);
    if (!cell->score.feasible())
        return lines.join(u'\n');
    if (const Cycles bound = m_session.document()->overview().boundCycles(); bound > Cycles(0))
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
