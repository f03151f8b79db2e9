#include "app/explorer/suite_controller.h"

#include "app/explorer/file_dialogs.h"
#include "ui/message_bar.h"

namespace pga::explorer {

SuiteController::SuiteController(Workbench& bench, const Options& options)
    : m_bench(bench)
    , m_varied(options.varied)
    , m_records(options.records)
    , m_window(options.jobs, bench.settings)
{
    connect(&m_window.session(), &SuiteSession::opened, this, &SuiteController::showWindow);
    connect(&m_window.jobs(), &JobRunner::failed, this, [this](const QString& message) {
        if (!m_window.isVisible())
            m_bench.panels.messages->showMessage(MessageBar::Tone::Failure, message);
    });
    connect(&m_window, &SuiteWindow::moduleRequested, this, [this](const Request& request) {
        bringToFront(m_bench.window);
        m_bench.session.open(request);
    });
    connect(&bench.session, &Session::refused, this, [this](const Refusal& refusal) {
        if (refusal.error.choices().isFolder)
            open({refusal.request.source}, refusal.request.settings);
    });
    connect(bench.actions.quit, &QAction::triggered, &m_window, &QWidget::close);
    m_window.addAction(bench.actions.quit);
}

void SuiteController::open(const std::vector<Source>& sources, const SweepSettings& settings)
{
    SuiteRequest request{.settings = settings, .varied = std::exchange(m_varied, {})};
    for (const Source& source : sources)
        request.paths.push_back(toPath(source.path));
    m_window.session().open(request, std::exchange(m_records, {}));
}

void SuiteController::showWindow()
{
    bringToFront(m_window);
    // An empty window would only be in the way.
    if (!m_bench.session.document() && m_bench.jobs.isIdle())
        m_bench.window.hide();
}

} // namespace pga::explorer
