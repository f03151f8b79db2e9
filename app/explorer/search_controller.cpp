#include "app/explorer/search_controller.h"

#include "app/explorer/file_dialogs.h"
#include "ui/heatmap/heatmap_panel.h"
#include "ui/message_bar.h"
#include "ui/text.h"

#include <QInputDialog>

namespace pga::explorer {
namespace {

template <typename Value>
void include(std::vector<Value>& ascending, Value value)
{
    if (const auto place = std::ranges::equal_range(ascending, value); place.empty())
        ascending.insert(place.begin(), value);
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
    m_session.onChange(Session::ScoresChange, this, &SearchController::updateActions);
}

bool SearchController::canSearch() const
{
    return m_session.study() && m_session.isComplete() && winnerOf(m_session.result()).valid();
}

void SearchController::updateActions()
{
    const Actions& actions = m_bench.actions;
    for (QAction* action : {actions.tune, actions.tunePerTensor, actions.testSchedules})
        action->setEnabled(canSearch());
}

void SearchController::startTuning(const TuneSettings& settings)
{
    const auto work = [study = m_session.study(), swept = m_session.result(), settings](const Job& job) {
        const auto progress = [&](std::size_t done) { job.reportProgress(done, settings.limit()); };
        return *tune(*study, swept, settings, job.executor, progress, job.stop);
    };
    m_bench.jobs.start(JobKind::Tune, u"Tuning…"_s, work, [this](TuneResult tuned) {
        announce(tuned);
        m_session.addFindings([&](Findings& findings) { findings.tuned = std::move(tuned); });
    });
}

void SearchController::announce(const TuneResult& tuned)
{
    MessageBar& messages = *m_bench.panels.messages;
    messages.showMessage(MessageBar::Tone::Notice, toQString(tuned.headline()));
    if (!tuned.tensorLevels.empty()) {
        messages.offer(u"Save Its Module…"_s, [this] { m_bench.actions.saveTunedModule->trigger(); });
    } else if (tuned.score != tuned.best.score) {
        messages.offer(u"Show in the Grid"_s, [this, knobs = tuned.knobs, limits = tuned.limits] {
            m_bench.panels.messages->dismiss();
            m_session.change([&](SweepSettings& settings) {
                include(settings.grid.levels, knobs.level);
                include(settings.grid.thresholds, knobs.threshold);
                settings.limits = limits;
            });
            m_session.select(knobs);
        });
    }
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
    const auto work = [study = m_session.study(), swept = m_session.result(), count](const Job& job) {
        return testSensitivity(*study, swept, count, job.executor, job.reportProgress, job.stop);
    };
    m_bench.jobs.start(JobKind::Schedules, u"Testing schedules…"_s, work, [this](Sensitivity sensitivity) {
        m_session.addFindings([&](Findings& findings) { findings.sensitivity = std::move(sensitivity); });
        m_bench.panels.heatmaps->setMeasure(Side::Left, measureWithKey("spread"));
        m_bench.panels.heatmaps->setMeasure(Side::Right, measureWithKey("wins"));
    });
}

} // namespace pga::explorer
