#include "app/explorer/suite_page.h"

#include "app/explorer/file_dialogs.h"
#include "core/base/support/files.h"
#include "core/explore/suite/suite_summary.h"
#include "core/output/html/pages.h"
#include "core/output/report/json_report.h"
#include "core/output/report/suite_report.h"
#include "ui/activity_bar.h"
#include "ui/heatmap/axis_bar.h"
#include "ui/message_bar.h"
#include "ui/suite/modules_panel.h"
#include "ui/suite/suite_maps.h"
#include "ui/summary_panel.h"
#include "ui/text.h"

#include <QComboBox>
#include <QMenu>
#include <QMenuBar>
#include <QSplitter>
#include <QStatusBar>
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

SuitePage::SuitePage(std::size_t jobs, QSettings& settings)
    : m_settings(settings)
    , m_jobs(jobs)
    , m_session(m_jobs)
    , m_messages(new MessageBar)
    , m_heatmaps(new HeatmapPanel(meanLabel.toString(), worstLabel.toString()))
    , m_summary(new SummaryPanel)
    , m_modules(new ModulesPanel)
    , m_activity(new ActivityBar)
{
    layOut();
    connectActions();
    m_heatmaps->setHoverText([this](CellId id) {
        return m_cells.empty() ? u"No module is swept yet"_s : describe(m_session.result().grid(), m_cells, id);
    });
    connect(m_heatmaps, &HeatmapPanel::cellChosen, this,
            [this](CellId id) { select(m_session.result().grid().pointOf(id)); });
    const AxisBar* axes = &m_heatmaps->axisBar();
    connect(axes, &AxisBar::gridRequested, this,
            [this](const Grid& grid) { change([&](SweepSettings& next) { next.grid = grid; }); });
    connect(axes, &AxisBar::goalRequested, this,
            [this](Goal goal) { change([&](SweepSettings& next) { next.goal = goal; }); });
    connect(axes, &AxisBar::refused, this,
            [this](const QString& reason) { m_messages->showMessage(MessageBar::Tone::Notice, reason); });
    connect(m_modules, &ModulesPanel::openRequested, this, &SuitePage::openModule);
    connect(&m_session, &SuiteSession::changed, this, &SuitePage::refresh);
    connect(&m_session, &SuiteSession::opened, this, [this] {
        m_chosen.clear();
        showAxes();
        m_messages->dismiss();
        setWindowTitle(plainWindowTitle(title()) + u" — PGA Explorer"_s);
    });
    connect(&m_jobs, &JobRunner::activityChanged, this, &SuitePage::showActivity);
    connect(&m_jobs, &JobRunner::failed, this, [this](const QString& message) {
        showAxes();
        m_messages->showMessage(MessageBar::Tone::Failure, message);
    });
}

void SuitePage::layOut()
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
    setFocusProxy(m_heatmaps);
}

/// The menus are those of a model. What needs one module stays disabled.
void SuitePage::connectActions()
{
    const Actions& actions = m_actions;
    for (QAction* action : menuBar()->findChildren<QAction*>())
        action->setEnabled(action->menu() != nullptr);
    actions.panelMenu->setEnabled(false);
    const auto on = [this](QAction* action, const auto& act) {
        action->setEnabled(true);
        connect(action, &QAction::triggered, this, act);
    };
    actions.otherPage->setText(u"Go to the &Model"_s);
    actions.otherPage->setIconText(u"Model"_s);
    actions.otherPage->setVisible(true);
    actions.otherPage->setEnabled(true);
    actions.saveRecord->setText(u"&Keep Records…"_s);
    actions.saveRecord->setStatusTip(u"Keep a record of each module in a folder, and resume from those there"_s);
    on(actions.saveRecord, [this] {
        askForFolder({*this, m_settings}, u"Keep Records In"_s,
                     [this](const QString& path) { m_session.keepRecordsIn(toPath(path)); });
    });
    on(actions.reload, [this] { change([](SweepSettings&) { }); });
    on(actions.stop, [this] { m_jobs.stop(); });
    on(actions.resume, [this] { m_session.resume(); });
    on(actions.editGrid, [this] { m_heatmaps->axisBar().startEditing(); });
    on(actions.standardGrid, [this] { change([](SweepSettings& next) { next.grid = Grid::standard(); }); });
    on(actions.selectWinner, [this] { select({}); });
    on(actions.selectStock, [this] {
        if (const CellId stock = m_session.result().stockId(); stock.valid())
            select(m_session.result().grid().pointOf(stock));
    });
    on(actions.exportReport,
       [this] { saveAs(u"Web Page"_s, u"suite.html"_s, suitePageOf(m_session.result(), title().toStdString())); });
    on(actions.exportCsv, [this] { saveAs(u"CSV Table"_s, u"suite.csv"_s, suiteCsv(m_session.result())); });
    on(actions.exportJson, [this] {
        saveAs(u"JSON Report"_s, u"suite.json"_s,
               jsonReport([&](JsonWriter& json) { writeSuiteMembers(json, m_session.result()); }));
    });
    on(actions.exportPng, [this] { exportImage(ImageFormat::Png, u"png"_s); });
    on(actions.exportSvg, [this] { exportImage(ImageFormat::Svg, u"svg"_s); });
    on(actions.exportPdf, [this] { exportImage(ImageFormat::Pdf, u"pdf"_s); });
    actions.onTargetChosen(*this, m_settings, [this](const QString& target) {
        change([&](SweepSettings& next) { next.target = target.toStdString(); });
    });
    connect(actions.objective, &QComboBox::activated, this, [this](int index) {
        change([&](SweepSettings& next) { next.goal.objective = static_cast<Objective>(index); });
    });
}

void SuitePage::exportImage(ImageFormat format, const QString& suffix)
{
    const SuiteResult& result = m_session.result();
    const QByteArray image =
        m_heatmaps->image(format, u"%1: %2"_s.arg(title(), toQString(originsText(result))),
                          u"Cycles are simulated, %1."_s.arg(toQString(settingsPhrase(result.settings)))
                              + warningLines(result.allWarnings()));
    saveAs(suffix.toUpper() + u" Image"_s, u"suite."_s + suffix, image.toStdString());
}

void SuitePage::select(const Point& point)
{
    m_chosen = point;
    refresh();
}

QString SuitePage::title() const
{
    const std::vector<std::filesystem::path>& paths = m_session.request().paths;
    const QString first = paths.empty() ? QString() : Source{fromPath(paths.front())}.name();
    return paths.size() > 1 ? u"%1 and %2 more"_s.arg(first, QString::number(paths.size() - 1)) : first;
}

void SuitePage::refresh()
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
    QString origins = toQString(originsText(*result));
    if (!m_session.records().empty())
        origins += u" Records are kept in "_s + fromPath(m_session.records());
    m_summary->setContent({.headline = {title() + (loading.isEmpty() ? loading : u", with "_s + loading),
                                        toQString(summary.headline), origins},
                           .sections = {{u"About this suite"_s, itemsOf(toQStrings(summary.findings))},
                                        {u"Warnings from loading"_s, itemsOf(m_session.warnings())}},
                           .isLowered = result->isLowered(),
                           .caveats = toQStrings(summary.caveats)});
    showActivity();
}

void SuitePage::showActivity()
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
    m_actions.stop->setEnabled(m_jobs.canStop());
    m_actions.resume->setEnabled(isStopped);
}

void SuitePage::openModule(SuiteModuleId id)
{
    const SuiteResult& result = m_session.result();
    const SuiteModule& module = result.modules[id];
    emit moduleRequested(
        {Source::file(fromPath(module.input.path)),
         module.variant.valid() ? result.variants[module.variant].settings : m_session.request().settings});
}

/// A folder of records holds one grid, so they are no longer kept.
void SuitePage::change(const std::function<void(SweepSettings&)>& edit)
{
    SuiteRequest request = m_session.request();
    edit(request.settings);
    request.settings = withoutKnobsOfAxes(request.settings);
    m_session.open(request,
                   request.settings.grid == m_session.result().grid() ? m_session.records() : std::filesystem::path());
}

void SuitePage::showAxes()
{
    const SuiteResult& result = m_session.result();
    AxisBar& axes = m_heatmaps->axisBar();
    axes.setSweep(axisOfferOf(result.settings), result.grid(), result.settings.goal);
    m_actions.showTarget(toQString(m_session.request().settings.target), {});
    m_actions.showGoal(result.settings.goal, result.grid().isScenario());
    // Records cannot be swept again.
    const bool canSweep =
        std::ranges::any_of(result.modules, [](const SuiteModule& module) { return module.variant.valid(); });
    for (QWidget* chooser : std::initializer_list<QWidget*>{&axes, m_actions.target, m_actions.objective})
        chooser->setEnabled(canSweep);
}

void SuitePage::saveAs(const QString& kind, const QString& name, const std::string& content)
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

} // namespace pga::explorer
