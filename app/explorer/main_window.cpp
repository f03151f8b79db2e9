#include "app/explorer/main_window.h"

#include "app/explorer/compiled_controller.h"
#include "app/explorer/export_controller.h"
#include "app/explorer/file_controller.h"
#include "app/explorer/inspector_controller.h"
#include "app/explorer/parts_presenter.h"
#include "app/explorer/profile_controller.h"
#include "app/explorer/record_comparer.h"
#include "app/explorer/remedy_controller.h"
#include "app/explorer/search_controller.h"
#include "app/explorer/settings_controller.h"
#include "app/explorer/suite_controller.h"
#include "app/explorer/sweep_presenter.h"
#include "app/explorer/view_exporter.h"
#include "ui/activity_bar.h"
#include "ui/heatmap/heatmap_panel.h"
#include "ui/help.h"
#include "ui/icons.h"
#include "ui/message_bar.h"
#include "ui/start_panel.h"
#include "ui/summary_panel.h"
#include "ui/tab_order.h"
#include "ui/text.h"
#include "ui/theme.h"

#include <QActionGroup>
#include <QApplication>
#include <QCloseEvent>
#include <QDockWidget>
#include <QMenu>
#include <QScreen>
#include <QStackedWidget>

namespace pga::explorer {

MainWindow::MainWindow(const Options& options, QSettings& settings)
    : m_bench(m_modelPage, options, settings)
    , m_files(std::make_unique<FileController>(m_bench))
    , m_suites(std::make_unique<SuiteController>(m_bench, options))
{
    m_controllers.push_back(std::make_unique<SweepPresenter>(m_bench));
    m_controllers.push_back(std::make_unique<PartsPresenter>(m_bench));
    m_controllers.push_back(std::make_unique<SettingsController>(m_bench));
    m_controllers.push_back(std::make_unique<InspectorController>(m_bench));
    m_controllers.push_back(std::make_unique<RemedyController>(m_bench));
    m_controllers.push_back(std::make_unique<RecordComparer>(m_bench.session, m_bench.jobs));
    m_controllers.push_back(std::make_unique<SearchController>(m_bench));
    m_controllers.push_back(std::make_unique<ExportController>(m_bench));
    m_controllers.push_back(std::make_unique<ViewExporter>(m_bench));
    m_controllers.push_back(std::make_unique<CompiledController>(m_bench, fromPath(options.compiled)));
    m_profiles = std::make_unique<ProfileController>(m_bench, fromPath(options.measured));
    m_modelPage.setWindowTitle(u"PGA Explorer"_s);
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setUpPages();
    setUpLayout();
    setUpThemes();

    const Actions& actions = m_bench.actions;
    connect(actions.quit, &QAction::triggered, this, &QWidget::close);
    connect(actions.stop, &QAction::triggered, &m_bench.jobs, &JobRunner::stop);
    connect(actions.resume, &QAction::triggered, &m_bench.session, &Session::resume);
    connect(actions.fullScreen, &QAction::triggered, this,
            [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
    connect(actions.guide, &QAction::triggered, this, [this] { showGuide(*this); });
    connect(actions.about, &QAction::triggered, this, [this] { showAbout(*this, toQString(PGA_VERSION)); });
    connect(&m_bench.jobs, &JobRunner::activityChanged, this, &MainWindow::showActivity);
    connect(&m_bench.jobs, &JobRunner::failed, this, [this](const QString& message) {
        m_closesWhenSaved = false;
        m_bench.panels.messages->showMessage(MessageBar::Tone::Failure, message);
    });
    connect(&suitePage().jobs(), &JobRunner::activityChanged, this, &MainWindow::showActivity);
    connect(&suitePage().jobs(), &JobRunner::failed, this, [this] { m_closesWhenSaved = false; });
    connect(actions.start, &QAction::triggered, this, [this] {
        bringToFront(m_modelPage);
        m_bench.panels.reveal(*m_bench.panels.start);
    });
    connect(&suitePage().session(), &SuiteSession::opened, this, [this] {
        if (const auto& paths = suitePage().session().request().paths; paths.size() == 1)
            m_files->remember({fromPath(paths.front())});
    });
    emit m_bench.session.changed(Session::AnyChange);
    showActivity();
}

MainWindow::~MainWindow() = default;

void MainWindow::openFirst(const std::vector<Source>& sources)
{
    if (sources.empty()) {
        m_files->openNamed(bundledExamples().front().source);
        m_bench.panels.reveal(*m_bench.panels.start);
        m_bench.panels.heatmaps->setFocus();
    } else if (sources.size() > 1 || m_suites->isAskedFor()) {
        m_suites->open(sources, m_bench.defaults);
    } else {
        m_files->openNamed(sources.front());
    }
}

SuitePage& MainWindow::suitePage()
{
    return m_suites->page();
}

QWidget& MainWindow::traceWindow()
{
    return m_profiles->window();
}

void MainWindow::openDropped(const QStringList& paths)
{
    std::vector<Source> sources(static_cast<std::size_t>(paths.size()));
    std::ranges::transform(paths, sources.begin(), &Source::file);
    if (sources.size() > 1)
        m_suites->open(sources, m_bench.nextSettings());
    else if (!sources.empty())
        m_files->open(sources.front());
}

void MainWindow::setUpPages()
{
    auto* pages = new QStackedWidget;
    const auto showTitle = [this, pages] { setWindowTitle(pages->currentWidget()->windowTitle()); };
    for (QMainWindow* page : std::initializer_list<QMainWindow*>{&m_modelPage, &suitePage()}) {
        page->setWindowFlags(Qt::Widget);
        pages->addWidget(page);
        connect(page, &QWidget::windowTitleChanged, this, showTitle);
    }
    for (const QAction* action : {m_bench.actions.otherPage, suitePage().ownActions().otherPage})
        connect(action, &QAction::triggered, pages, [pages] { pages->setCurrentIndex(1 - pages->currentIndex()); });
    connect(&suitePage().session(), &SuiteSession::opened, pages, [this] { bringToFront(suitePage()); });
    connect(pages, &QStackedWidget::currentChanged, &m_modelPage, [pages, showTitle] {
        if (pages->count() == 2)
            showTitle();
    });
    setCentralWidget(pages);
    showTitle();
}

void MainWindow::setUpLayout()
{
    Panels& panels = m_bench.panels;
    const Actions& actions = m_bench.actions;
    const auto addEntry = [&](const QString& title, QWidget* panel) {
        return actions.panelMenu->addAction(title, this, [&panels, panel] { panels.reveal(*panel); });
    };
    addEntry(u"Maps"_s, panels.heatmaps);
    addEntry(u"Summary"_s, panels.summary);
    constexpr int lastDigit = 9;
    int number = 0;
    const QDockWidget* question = nullptr;
    for (const auto& [widget, title, dock] : panels.views()) {
        if (std::exchange(question, dock) != dock)
            actions.panelMenu->addSection(dock->windowTitle());
        QAction* entry = addEntry(title, widget);
        if (++number <= lastDigit)
            entry->setShortcut(u"Ctrl+%1"_s.arg(number));
    }
    connect(actions.nextPane, &QAction::triggered, &panels, &Panels::focusNextPane);
    connect(actions.enlarge, &QAction::triggered, this, [&panels](bool isOn) {
        panels.setEnlarged(isOn, panels.heatmaps->isAncestorOf(QApplication::focusWidget()));
    });
    connect(&panels, &Panels::enlargingEnded, this, [&actions] { actions.enlarge->setChecked(false); });
    panels.offerEnlarging(actions.enlarge);
    connect(actions.resetLayout, &QAction::triggered, this, [&] {
        panels.resetLayout();
        panels.setLocked(actions.lockPanels->isChecked());
    });

    const QSettings& settings = m_bench.settings;
    if (!restoreGeometry(settings.value("geometry").toByteArray()))
        resize(QSize(1440, 880).boundedTo(screen()->availableSize()));
    actions.lockPanels->setChecked(settings.value("locked", true).toBool());
    connect(actions.lockPanels, &QAction::toggled, this, [&panels](bool locked) { panels.setLocked(locked); });
}

void MainWindow::setUpThemes()
{
    auto* group = new QActionGroup(this);
    const int remembered = m_bench.settings.value("theme").toInt();
    for (const auto& [text, theme] : {std::pair{u"&System"_s, Theme::System}, std::pair{u"&Light"_s, Theme::Light},
                                      std::pair{u"&Dark"_s, Theme::Dark}}) {
        QAction* action = group->addAction(m_bench.actions.themeMenu->addAction(text));
        action->setCheckable(true);
        connect(action, &QAction::triggered, this, [this, chosen = theme] {
            applyTheme(chosen);
            m_bench.settings.setValue("theme", static_cast<int>(chosen));
        });
        if (static_cast<int>(theme) == remembered)
            action->trigger();
    }
}

void MainWindow::showActivity()
{
    const Session& session = m_bench.session;
    const Activity activity = m_bench.jobs.activity();
    const bool isStopped = session.subject() && !session.isComplete() && !session.isSweeping();
    const QString idle = u"Stopped at %1 of %2 cells"_s.arg(session.scoredCount()).arg(session.result().cells.size());
    m_bench.panels.activity->showActivity(activity.text, activity.done, activity.total, isStopped ? idle : QString());
    m_bench.actions.stop->setEnabled(m_bench.jobs.canStop());
    m_bench.actions.resume->setEnabled(isStopped);
    if (m_closesWhenSaved && !isSaving())
        close();
}

bool MainWindow::isSaving()
{
    return m_bench.jobs.isBusy(JobKind::Save) || suitePage().jobs().isBusy(JobKind::Save);
}

bool MainWindow::focusNextPrevChild(bool isForward)
{
    return focusInReadingOrder(*this, isForward);
}

/// The docks get their sizes only now, when their page has its own.
void MainWindow::showEvent(QShowEvent* /*event*/)
{
    if (std::exchange(m_wasShown, true))
        return;
    Panels& panels = m_bench.panels;
    panels.resetLayout();
    m_modelPage.restoreState(m_bench.settings.value("layout").toByteArray(), Panels::layoutVersion);
    if (m_bench.settings.value("hadStrip").toBool())
        panels.shareHeight();
    panels.setLocked(m_bench.actions.lockPanels->isChecked());
    panels.heatmaps->setFocus();
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    // If a save fails, the user must still be here to hear of it.
    m_closesWhenSaved = isSaving();
    if (m_closesWhenSaved) {
        event->ignore();
        return;
    }
    m_bench.settings.setValue("geometry", saveGeometry());
    m_bench.settings.setValue("hadStrip", m_bench.panels.heatmaps->isStrip());
    m_bench.settings.setValue("layout", m_bench.panels.layout());
    m_bench.settings.setValue("locked", m_bench.actions.lockPanels->isChecked());
    m_bench.jobs.stop();
    suitePage().jobs().stop();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    takeDroppedPaths(*event);
}

void MainWindow::dropEvent(QDropEvent* event)
{
    openDropped(takeDroppedPaths(*event));
}

} // namespace pga::explorer
