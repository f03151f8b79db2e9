#include "app/explorer/suite_controller.h"

#include "app/explorer/file_dialogs.h"
#include "ui/message_bar.h"

#include <QMenu>

namespace pga::explorer {

SuiteController::SuiteController(Workbench& bench, const Options& options)
    : m_bench(bench)
    , m_varied(options.varied)
    , m_records(options.records)
    , m_page(options.jobs, bench.settings)
{
    connect(&m_page.session(), &SuiteSession::opened, this, [&bench] { bench.actions.otherPage->setVisible(true); });
    connect(&m_page.jobs(), &JobRunner::failed, this, [this](const QString& message) {
        if (!m_page.isVisible())
            m_bench.panels.messages->showMessage(MessageBar::Tone::Failure, message);
    });
    connect(&m_page, &SuitePage::moduleRequested, this, [this](const Request& request) {
        bringToFront(m_bench.window);
        m_bench.session.open(request);
    });
    connect(&bench.session, &Session::refused, this, [this](const Refusal& refusal) {
        if (refusal.error.choices().isFolder)
            open({refusal.request.source}, refusal.request.settings);
    });
    shareActions();
}

void SuiteController::open(const std::vector<Source>& sources, const SweepSettings& settings)
{
    SuiteRequest request{.settings = settings, .varied = std::exchange(m_varied, {})};
    for (const Source& source : sources)
        request.paths.push_back(toPath(source.path));
    m_page.session().open(request, std::exchange(m_records, {}));
}

/// What concerns the whole window does the same on both pages.
void SuiteController::shareActions()
{
    const Actions& own = m_page.ownActions();
    for (QAction* Actions::* const action : {&Actions::open, &Actions::openFolder, &Actions::quit, &Actions::fullScreen,
                                             &Actions::start, &Actions::guide, &Actions::about}) {
        (own.*action)->setEnabled(true);
        connect(own.*action, &QAction::triggered, m_bench.actions.*action, &QAction::trigger);
    }
    for (QMenu* Actions::* const menu : {&Actions::recentFiles, &Actions::examples, &Actions::themeMenu}) {
        connect(own.*menu, &QMenu::aboutToShow, this, [this, &own, menu] {
            (own.*menu)->clear();
            (own.*menu)->addActions((m_bench.actions.*menu)->actions());
        });
    }
}

} // namespace pga::explorer
