#include "app/explorer/search_controller.h"

#include "app/explorer/file_dialogs.h"
#include "core/explore/settings/axes.h"
#include "ui/heatmap/heatmap_panel.h"
#include "ui/summary_panel.h"
#include "ui/text.h"

#include <QInputDialog>

namespace pga::explorer {
namespace {

void include(Axis& axis, const std::string& value)
{
    axis.values.push_back(value);
    axis = axisOf(axis.name, axis.values);
}

} // namespace

SearchController::SearchController(Workbench& bench)
    : m_bench(bench)
    , m_session(bench.session)
{
    const Actions& actions = bench.actions;
    connect(actions.tune, &QAction::triggered, this, [this] { startTuning({}); });
    connect(actions.tunePerTensor, &QAction::triggered, this, [this] { startTuning({.perTensor = true}); });
    connect(actions.testSchedules, &QAction::triggered, this, &SearchController::askForSchedules);
    connect(actions.showTuned, &QAction::triggered, this, &SearchController::showTuned);
    connect(actions.dismissTuned, &QAction::triggered, this,
            [this] { m_session.addFindings([](Findings& findings) { findings.tuned.reset(); }); });
    m_session.onChange(Session::ScoresChange | Session::FindingsChange, this, &SearchController::updateActions);
    m_session.onChange(Session::ScoresChange, this, &SearchController::tuneAgainIfBeaten);
}

bool SearchController::canSearch() const
{
    return m_session.subject() && m_session.isComplete() && winnerOf(m_session.result()).valid();
}

void SearchController::updateActions()
{
    const Actions& actions = m_bench.actions;
    for (QAction* action : {actions.tune, actions.tunePerTensor})
        action->setEnabled(canSearch() && m_session.study() && m_session.study()->compiled() == nullptr
                           && m_session.result().grid.isOfKnobs());
    actions.testSchedules->setEnabled(canSearch() && m_session.result().grid.axisNamed("schedule") == nullptr);
    const std::optional<TuneResult>& tuned = m_session.findings().tuned;
    actions.showTuned->setEnabled(tuned && tuned->tensorLevels.empty());
    actions.dismissTuned->setEnabled(tuned.has_value());
}

void SearchController::startTuning(const TuneSettings& settings)
{
    m_tuneSettings = settings;
    const auto work = [study = m_session.study(), swept = m_session.result(), settings](const Job& job) {
        const auto progress = [&](std::size_t done) { job.reportProgress(done, settings.limit()); };
        return *tune(*study, swept, settings, job.executor, progress, job.stop);
    };
    m_bench.jobs.start(JobKind::Tune, u"Tuning…"_s, work, [this](TuneResult tuned) {
        m_session.addFindings([&](Findings& findings) { findings.tuned = std::move(tuned); });
        m_bench.panels.reveal(*m_bench.panels.summary);
    });
}

/// Its skips stay its own: in the grid they would change the stock cell, which is the compiler's setting.
void SearchController::showTuned()
{
    const Point knobs = pointOf(m_session.findings().tuned->knobs);
    m_session.change([&](SweepSettings& settings) {
        if (!settings.grid.isOfKnobs())
            settings.grid = Grid::standard();
        include(settings.grid.rows, knobs[0].value);
        include(settings.grid.columns, knobs[1].value);
    });
    m_session.select(knobs);
}

/// A finer grid may hold a cell that the search never tried. The search then goes on from there.
void SearchController::tuneAgainIfBeaten()
{
    const std::optional<TuneResult>& tuned = m_session.findings().tuned;
    if (!tuned || !canSearch() || !m_session.result().grid.isOfKnobs()
        || !beats(winningScoreOf(m_session.result()), tuned->score, tuned->objective))
        return;
    m_session.addFindings([](Findings& findings) { findings.tuned.reset(); });
    startTuning(m_tuneSettings);
}

void SearchController::askForSchedules()
{
    auto* dialog = new QInputDialog(&m_bench.window);
    dialog->setWindowTitle(u"Test Schedules"_s);
    dialog->setLabelText(u"Each schedule varies order, SBUF capacity and DMA latency, and scores every cell again.\n"
                         "This is a sensitivity test, not a confidence interval.\n\nSchedules:"_s);
    dialog->setIntRange(2, static_cast<int>(maxSchedules));
    dialog->setIntValue(m_schedules);
    dialog->setOkButtonText(u"Test"_s);
    connect(dialog, &QInputDialog::intValueSelected, this, [this](int count) {
        m_schedules = count;
        // The file may have been reloaded meanwhile.
        if (canSearch())
            testSchedules(static_cast<std::size_t>(count));
    });
    showDialog(dialog);
}

void SearchController::testSchedules(std::size_t count)
{
    const auto work = [subject = m_session.subject(), swept = m_session.result(), count](const Job& job) {
        return testSensitivity(*subject, swept, count, job.executor, job.reportProgress, job.stop);
    };
    m_bench.jobs.start(JobKind::Schedules, u"Testing schedules…"_s, work, [this](Sensitivity sensitivity) {
        m_session.addFindings([&](Findings& findings) { findings.sensitivity = std::move(sensitivity); });
        m_bench.panels.heatmaps->setMeasure(Side::Left, measureWithKey("spread"));
        m_bench.panels.heatmaps->setMeasure(Side::Right, measureWithKey("wins"));
    });
}

} // namespace pga::explorer
