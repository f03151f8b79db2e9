#include "app/explorer/suite_window.h"

#include "app/explorer/file_dialogs.h"
#include "core/base/support/files.h"
#include "core/explore/suite/suite_summary.h"
#include "core/output/report/json_report.h"
#include "core/output/report/suite_report.h"
#include "ui/activity_bar.h"
#include "ui/heatmap/axis_bar.h"
#include "ui/heatmap/heatmap_panel.h"
#include "ui/icons.h"
#include "ui/message_bar.h"
#include "ui/suite/modules_panel.h"
#include "ui/suite/suite_maps.h"
#include "ui/summary_panel.h"
#include "ui/text.h"

#include <QCloseEvent>
#include <QScreen>
#include <QSplitter>
#include <QStatusBar>
#include <QToolBar>
#include <QVBoxLayout>

namespace pga::explorer {
namespace {

constexpr QStringView meanLabel = u"Geometric mean";
constexpr QStringView worstLabel = u"Worst case";

QSplitter* splitterOf(Qt::Orientation orientation, QWidget* first, QWidget* second, const QList<int>& shares)
{
    auto* splitter = new QSplitter(orientation);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes(shares);
    return splitter;
}

} // namespace

SuiteWindow::SuiteWindow(std::size_t jobs, QSettings& settings)
    : m_settings(settings)
    , m_jobs(jobs)
    , m_session(m_jobs)
    , m_messages(new MessageBar)
    , m_heatmaps(new HeatmapPanel(meanLabel.toString(), worstLabel.toString()))
    , m_summary(new SummaryPanel)
    , m_modules(new ModulesPanel)
    , m_activity(new ActivityBar)
{
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    layOut();
    addTools();
    m_heatmaps->setHoverText([this](CellId id) {
        return m_cells.empty() ? u"No module is swept yet"_s : describe(m_session.result().grid(), m_cells, id);
    });
    connect(m_heatmaps, &HeatmapPanel::cellChosen, this, [this](CellId id) {
        m_chosen = m_session.result().grid().pointOf(id);
        refresh();
    });
    const AxisBar* axes = &m_heatmaps->axisBar();
    connect(axes, &AxisBar::gridRequested, this,
            [this](const Grid& grid) { change([&](SweepSettings& next) { next.grid = grid; }); });
    connect(axes, &AxisBar::goalRequested, this,
            [this](Goal goal) { change([&](SweepSettings& next) { next.goal = goal; }); });
    connect(axes, &AxisBar::refused, this,
            [this](const QString& reason) { m_messages->showMessage(MessageBar::Tone::Notice, reason); });
    connect(m_modules, &ModulesPanel::openRequested, this, &SuiteWindow::openModule);
    connect(&m_session, &SuiteSession::changed, this, &SuiteWindow::refresh);
    connect(&m_session, &SuiteSession::opened, this, [this] {
        m_chosen.clear();
        showAxes();
        m_messages->dismiss();
        setWindowTitle(plainWindowTitle(title()) + u" — PGA Explorer Suite"_s);
    });
    connect(&m_jobs, &JobRunner::activityChanged, this, &SuiteWindow::showActivity);
    connect(&m_jobs, &JobRunner::failed, this, [this](const QString& message) {
        m_closesWhenSaved = false;
        showAxes();
        m_messages->showMessage(MessageBar::Tone::Failure, message);
    });
}

void SuiteWindow::layOut()
{
    auto* centre = new QWidget;
    auto* box = new QVBoxLayout(centre);
    box->setContentsMargins({});
    box->setSpacing(0);
    box->addWidget(m_messages);
    box->addWidget(splitterOf(Qt::Vertical, splitterOf(Qt::Horizontal, m_heatmaps, m_summary, {7200, 2800}), m_modules,
                              {5500, 4500}),
                   1);
    setCentralWidget(centre);
    statusBar()->addPermanentWidget(m_activity);
    if (!restoreGeometry(m_settings.value("suiteGeometry").toByteArray()))
        resize(QSize(1440, 880).boundedTo(screen()->availableSize()));
    m_heatmaps->setFocus();
}

void SuiteWindow::addTools()
{
    QToolBar& bar = *addToolBar(u"Tool Bar"_s);
    styleToolBar(bar);
    const auto add = [&](const QString& label, const QString& icon, const QKeySequence& key, const QString& hint,
                         const auto& act) {
        QAction* action = bar.addAction(icon.isEmpty() ? QIcon() : themedIcon(icon), label, key, this, act);
        action->setObjectName(label);
        action->setToolTip(u"%1 (%2)"_s.arg(hint, key.toString(QKeySequence::NativeText)));
        return action;
    };
    add(u"Keep Records…"_s, u"open"_s, QKeySequence::Save,
        u"Keep a record of each module in a folder, and resume from those there"_s, [this] {
            askForFolder({*this, m_settings}, u"Keep Records In"_s,
                         [this](const QString& path) { m_session.keepRecordsIn(toPath(path)); });
        });
    bar.addSeparator();
    m_stop = add(u"Stop"_s, u"stop"_s, Qt::Key_Escape, u"Stop, and keep the modules that are finished"_s,
                 [this] { m_jobs.stop(); });
    m_resume = add(u"Resume"_s, u"resume"_s, u"Ctrl+R"_s, u"Sweep the modules that are left"_s,
                   [this] { m_session.resume(); });
    bar.addSeparator();
    add(u"Export CSV…"_s, {}, u"Ctrl+Shift+E"_s, u"The cells and the modules"_s,
        [this] { saveAs(u"CSV Table"_s, u"suite.csv"_s, suiteCsv(m_session.result())); });
    add(u"Export JSON…"_s, {}, u"Ctrl+J"_s, u"What pga suite --json prints"_s, [this] {
        saveAs(u"JSON Report"_s, u"suite.json"_s,
               jsonReport([&](JsonWriter& json) { writeSuiteMembers(json, m_session.result()); }));
    });
    add(u"Export PNG…"_s, {}, u"Ctrl+E"_s, u"The two maps"_s, [this] {
        const QString title = u"%1: %2"_s.arg(this->title(), toQString(originsText(m_session.result())));
        saveAs(u"PNG Image"_s, u"suite.png"_s,
               m_heatmaps
                   ->image(ImageFormat::Png, title,
                           u"Cycles are simulated, %1."_s.arg(toQString(settingsPhrase(m_session.result().settings)))
                               + warningLines(m_session.result().allWarnings()))
                   .toStdString());
    });
    addAction(u"Close"_s, u"Ctrl+W"_s, this, &QWidget::close);
}

QString SuiteWindow::title() const
{
    const std::vector<std::filesystem::path>& paths = m_session.request().paths;
    const QString first = paths.empty() ? QString() : Source{fromPath(paths.front())}.name();
    return paths.size() > 1 ? u"%1 and %2 more"_s.arg(first, QString::number(paths.size() - 1)) : first;
}

void SuiteWindow::refresh()
{
    const auto result = std::make_shared<const SuiteResult>(m_session.result());
    m_cells = cellsOf(*result);
    CellId selected = result->grid().cellWith(m_chosen);
    if (!selected.valid())
        selected = result->canHaveBest() ? bestOf(m_cells) : referenceCellOf(result->grid(), result->stockId());
    m_heatmaps->setHeatmap(Side::Left,
                           suiteHeatmapOf(*result, m_cells, meanLabel.toString(), &SuiteCell::geometricMean));
    m_heatmaps->setHeatmap(Side::Right, suiteHeatmapOf(*result, m_cells, worstLabel.toString(), &SuiteCell::worst));
    m_heatmaps->setSelected(selected);
    m_modules->setSuite(result, selected, m_session.running());

    const Summary summary = summarize(*result, m_cells);
    const QString loading = toQString(flagsOf(result->settings));
    QStringList subject{title() + (loading.isEmpty() ? loading : u", with "_s + loading),
                        toQString(originsText(*result))};
    if (!m_session.records().empty())
        subject << u"Records are kept in "_s + fromPath(m_session.records());
    m_summary->setContent({.subject = subject.join(u'\n'),
                           .headline = toQString(summary.headline),
                           .isLowered = result->isLowered(),
                           .sections = {{u"About this suite"_s, itemsOf(toQStrings(summary.findings))},
                                        {u"Warnings from loading"_s, itemsOf(m_session.warnings())}},
                           .caveats = toQStrings(summary.caveats)});
    showActivity();
}

void SuiteWindow::showActivity()
{
    const SuiteResult& result = m_session.result();
    const Activity activity = m_jobs.activity();
    const bool isStopped = !m_session.isSweeping() && !result.isFinished();
    const QString idle = u"Stopped at %1 of %2 modules"_s.arg(result.doneCount()).arg(result.modules.size());
    m_activity->showActivity(activity.text, activity.done, activity.total, isStopped ? idle : QString());
    const SuiteModuleId running = m_session.running();
    if (running.valid()) {
        statusBar()->showMessage(u"%1: %2 of %3 cells"_s.arg(toQString(result.nameOf(result.modules[running])),
                                                             QString::number(m_session.cellsOfRunning()),
                                                             QString::number(result.grid().size())));
    } else if (m_showsRunning) {
        statusBar()->clearMessage();
    }
    m_showsRunning = running.valid();
    m_stop->setEnabled(m_jobs.canStop());
    m_resume->setEnabled(isStopped);
    if (m_closesWhenSaved && !m_jobs.isBusy(JobKind::Save))
        close();
}

void SuiteWindow::openModule(SuiteModuleId id)
{
    const SuiteResult& result = m_session.result();
    const SuiteModule& module = result.modules[id];
    emit moduleRequested(
        {Source::file(fromPath(module.input.path)),
         module.variant.valid() ? result.variants[module.variant].settings : m_session.request().settings});
}

/// A folder of records holds one grid, so they are no longer kept.
void SuiteWindow::change(const std::function<void(SweepSettings&)>& edit)
{
    SuiteRequest request = m_session.request();
    edit(request.settings);
    request.settings = withoutKnobsOfAxes(request.settings);
    m_session.open(request,
                   request.settings.grid == m_session.result().grid() ? m_session.records() : std::filesystem::path());
}

void SuiteWindow::showAxes()
{
    const SuiteResult& result = m_session.result();
    AxisBar& axes = m_heatmaps->axisBar();
    axes.setSweep(axisOfferOf(result.settings), result.grid(), result.settings.goal);
    axes.setEnabled(
        std::ranges::any_of(result.modules, [](const SuiteModule& module) { return module.variant.valid(); }));
}

void SuiteWindow::saveAs(const QString& kind, const QString& name, const std::string& content)
{
    askToSave({*this, m_settings}, kind, name, [this, content](const QString& path) {
        const auto work = [content, file = toPath(path), inputs = m_session.result().files()](const Job&) {
            refuseToOverwrite(file, inputs);
            writeFile(file, content);
            return std::monostate();
        };
        const QString saved = Source{path}.name();
        m_jobs.start(JobKind::Save, u"Saving %1…"_s.arg(saved), work,
                     [this, saved](std::monostate) { statusBar()->showMessage(u"Saved %1."_s.arg(saved), 10'000); });
    });
}

void SuiteWindow::closeEvent(QCloseEvent* event)
{
    // If a save fails, the user must still be here to hear of it.
    m_closesWhenSaved = m_jobs.isBusy(JobKind::Save);
    event->setAccepted(!m_closesWhenSaved);
    m_settings.setValue("suiteGeometry", saveGeometry());
    if (!m_closesWhenSaved)
        m_jobs.stop();
}

void SuiteWindow::dragEnterEvent(QDragEnterEvent* event)
{
    takeDroppedPaths(*event);
}

void SuiteWindow::dropEvent(QDropEvent* event)
{
    emit pathsDropped(takeDroppedPaths(*event));
}

} // namespace pga::explorer
