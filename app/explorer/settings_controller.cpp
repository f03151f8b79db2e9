#include "app/explorer/settings_controller.h"

#include "core/explore/inspect/breakpoints.h"
#include "core/explore/settings/axes.h"
#include "ui/grid_panel.h"
#include "ui/heatmap/axis_bar.h"
#include "ui/heatmap/heatmap_panel.h"
#include "ui/message_bar.h"
#include "ui/text.h"

#include <QComboBox>

namespace pga::explorer {

SettingsController::SettingsController(Workbench& bench)
    : m_bench(bench)
    , m_session(bench.session)
{
    const Actions& actions = bench.actions;
    const Panels& panels = bench.panels;
    connect(actions.objective, &QComboBox::activated, this, [this](int index) {
        m_session.change([&](SweepSettings& settings) { settings.goal.objective = static_cast<Objective>(index); });
    });
    actions.onTargetChosen(bench.window, bench.settings, [this](const QString& target) {
        m_session.change([&](SweepSettings& settings) { settings.target = target.toStdString(); });
    });
    connect(actions.editGrid, &QAction::triggered, this, [&panels] { panels.heatmaps->axisBar().startEditing(); });
    connect(actions.sweepKnobsInCell, &QAction::triggered, this, &SettingsController::sweepKnobsInCell);
    connect(actions.refine, &QAction::triggered, this,
            [this] { sweepRefined(refinedAround(m_session.result().grid, m_session.selected())); });
    connect(actions.previousGrid, &QAction::triggered, this, &SettingsController::goBack);
    connect(actions.standardGrid, &QAction::triggered, this, [this] { sweepGrid(Grid::standard()); });
    connect(panels.heatmaps, &HeatmapPanel::regionChosen, this,
            [this](CellId from, CellId to) { sweepRefined(refinedGrid(m_session.result().grid, from, to)); });
    connect(panels.grid, &GridPanel::breakpointSweepRequested, this, &SettingsController::sweepBreakpoints);
    connect(panels.grid, &GridPanel::sweepRequested, this, [this](const SweepSettings& wanted) {
        m_session.change([&](SweepSettings& settings) { settings = wanted; });
    });
    const AxisBar* axes = &panels.heatmaps->axisBar();
    connect(axes, &AxisBar::gridRequested, this, [this](const Grid& grid) {
        m_bench.panels.messages->dismiss();
        sweepGrid(grid);
    });
    connect(axes, &AxisBar::goalRequested, this, [this](Goal goal) {
        m_bench.panels.messages->dismiss();
        m_session.change([&](SweepSettings& settings) { settings.goal = goal; });
    });
    connect(axes, &AxisBar::refused, this,
            [&panels](const QString& reason) { panels.messages->showMessage(MessageBar::Tone::Notice, reason); });

    m_session.onChange(Session::RequestChange, this, &SettingsController::showRequest);
    m_session.onChange(Session::ScoresChange | Session::SelectionChange, this, &SettingsController::followSelection);
    // After a failure or a stop, the choosers go back to what is shown.
    connect(&bench.jobs, &JobRunner::activityChanged, this, [this] {
        const bool isOpening = m_bench.jobs.isBusy(JobKind::Open);
        if (std::exchange(m_wasOpening, isOpening) && !isOpening)
            showChoosers();
    });
}

void SettingsController::showRequest()
{
    const auto& [source, settings, record] = m_session.request();
    if (std::exchange(m_source, source) != source)
        m_earlierGrids.clear();
    else if (settings.grid != m_grid && m_grid.size() > 0)
        m_earlierGrids.push_back(m_grid);
    m_grid = settings.grid;

    const bool canSweep = m_session.subject() != nullptr;
    const Actions& actions = m_bench.actions;
    actions.previousGrid->setEnabled(canSweep && !m_earlierGrids.empty());
    actions.standardGrid->setEnabled(canSweep && m_grid != Grid::standard());
    m_bench.panels.grid->setEnabled(canSweep);
    m_bench.panels.grid->setSettings(settings);
    showChoosers();
}

void SettingsController::showChoosers()
{
    const DocumentPointer& document = m_session.document();
    const SweepSettings& settings = m_session.request().settings;
    const bool isRecord = document && document->record();
    const QString chosen = toQString(isRecord ? document->overview().targetName() : settings.target);

    const Actions& actions = m_bench.actions;
    actions.showTarget(chosen, document ? toQString(document->overview().targetName()) : QString());
    actions.target->setEnabled(!isRecord);
    AxisBar& axes = m_bench.panels.heatmaps->axisBar();
    const std::shared_ptr<const Subject> subject = m_session.subject();
    axes.setSweep(subject ? axisOfferOf(*subject) : AxisOffer(), settings.grid, settings.goal);
    axes.setEnabled(subject != nullptr);
    actions.showGoal(settings.goal, settings.grid.isScenario());
    actions.objective->setEnabled(!isRecord);
}

void SettingsController::sweepGrid(const Grid& grid)
{
    m_session.change([&](SweepSettings& settings) {
        settings.grid = grid;
        settings = withoutKnobsOfAxes(settings);
    });
}

void SettingsController::sweepKnobsInCell()
{
    SweepSettings wanted = m_session.selectedSettings();
    wanted.grid = Grid::standard();
    m_session.change([&](SweepSettings& settings) { settings = withoutKnobsOfAxes(wanted); });
}

void SettingsController::sweepRefined(const Grid& grid)
{
    if (m_session.subject())
        sweepGrid(grid);
}

void SettingsController::goBack()
{
    m_grid = m_earlierGrids.back();
    m_earlierGrids.pop_back();
    m_bench.actions.previousGrid->setEnabled(!m_earlierGrids.empty());
    sweepGrid(Grid(m_grid));
}

void SettingsController::followSelection()
{
    const std::shared_ptr<const Study> study = m_session.result().grid.changesOnlyKnobs() ? m_session.study() : nullptr;
    const CellId selected = m_session.selected();
    m_bench.actions.refine->setEnabled(m_session.subject() != nullptr && selected.valid());
    m_bench.actions.sweepKnobsInCell->setEnabled(m_session.subject() != nullptr && selected.valid()
                                                 && !m_session.result().grid.changesOnlyKnobs());
    std::optional<Bytes> level;
    if (study && m_session.hasSettledSelection())
        level = m_session.selectedSettings().knobs().level;
    if (level == m_breakpointLevel && study == m_breakpointStudy.lock())
        return;
    m_breakpointLevel = level;
    m_breakpointStudy = study;
    m_bench.panels.grid->clearBreakpoints();
    if (!level) {
        m_bench.jobs.abandon(JobKind::Breakpoints);
        return;
    }
    const auto work = [study, level](const Job& job) {
        std::vector<Threshold> thresholds;
        for (const Breakpoint& breakpoint : breakpointsOf(*study, *level, job.stop))
            thresholds.push_back(breakpoint.threshold);
        return thresholds;
    };
    m_bench.jobs.start(JobKind::Breakpoints, {}, work, [this](std::vector<Threshold> thresholds) {
        m_breakpoints = std::move(thresholds);
        m_bench.panels.grid->setBreakpoints(*m_breakpointLevel, m_breakpoints);
    });
}

void SettingsController::sweepBreakpoints()
{
    // Below the first breakpoint lies one more plan, which allows no duplication.
    std::vector<Threshold> thresholds{Threshold{100}};
    thresholds.insert(thresholds.end(), m_breakpoints.begin(), m_breakpoints.end());
    sweepGrid(Grid::ofKnobs({*m_breakpointLevel}, thresholds));
}

} // namespace pga::explorer
