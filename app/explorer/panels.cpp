#include "app/explorer/panels.h"

#include "ui/activity_bar.h"
#include "ui/grid_panel.h"
#include "ui/heatmap/heatmap_panel.h"
#include "ui/inspector/changes_panel.h"
#include "ui/inspector/code_panel.h"
#include "ui/inspector/flame_panel.h"
#include "ui/inspector/graph_panel.h"
#include "ui/inspector/memory_panel.h"
#include "ui/inspector/operators_panel.h"
#include "ui/inspector/roofline_panel.h"
#include "ui/inspector/source_panel.h"
#include "ui/inspector/tensors_panel.h"
#include "ui/inspector/timeline_panel.h"
#include "ui/log_panel.h"
#include "ui/message_bar.h"
#include "ui/parts_panel.h"
#include "ui/question_panel.h"
#include "ui/scatter_view.h"
#include "ui/start_panel.h"
#include "ui/summary_panel.h"
#include "ui/text.h"

#include <QApplication>
#include <QDockWidget>
#include <QSplitter>
#include <QStatusBar>
#include <QVBoxLayout>

namespace pga::explorer {
namespace {

QuestionPanel& questionIn(const QDockWidget& dock)
{
    return *qobject_cast<QuestionPanel*>(dock.widget());
}

} // namespace

QDockWidget* Panels::newDock(const QString& title, QWidget* content)
{
    auto* dock = new QDockWidget(title, &m_window);
    dock->setObjectName(title);
    dock->setWidget(content);
    return dock;
}

QDockWidget* Panels::newQuestion(const QString& title)
{
    auto* question = new QuestionPanel;
    QDockWidget* dock = newDock(title, question);
    connect(question, &QuestionPanel::currentViewChanged, this, &Panels::frontChanged);
    connect(dock, &QDockWidget::visibilityChanged, this, [this, dock](bool isInFront) {
        std::erase(m_docksInFront, dock);
        if (isInFront)
            m_docksInFront.push_back(dock);
        emit frontChanged();
    });
    return dock;
}

template <typename Panel>
Panel* Panels::added(QDockWidget* question, Panel* view, const QString& title, const QString& help)
{
    questionIn(*question).addView(view, title, help);
    m_views.push_back({view, title, question});
    return view;
}

/// This is the one list of views. Their places, their menu and their shortcuts follow its order.
Panels::Panels(QMainWindow& window)
    : m_window(window)
    , m_timeDock(newQuestion(u"Where does the time go?"_s))
    , m_tensorDock(newQuestion(u"What happened to this tensor?"_s))
    , m_settingDock(newQuestion(u"Which setting?"_s))
    , m_summaryDock(newDock(u"Summary"_s, new QSplitter(Qt::Vertical)))
    , m_startDock(newDock(u"Start here"_s, new StartPanel))
    , messages(new MessageBar)
    , heatmaps(new HeatmapPanel)
    , summary(new SummaryPanel)
    , parts(new PartsPanel)
    , start(qobject_cast<StartPanel*>(m_startDock->widget()))
    , operators(added(m_timeDock, new OperatorsPanel, u"Operators"_s, u"What each costs, and what limits it"_s))
    , flame(added(m_timeDock, new FlamePanel, u"Flame"_s, u"A flame graph of the time, by the model's scopes"_s))
    , roofline(added(m_timeDock, new RooflinePanel, u"Roofline"_s, u"The operators under the target's ceilings"_s))
    , graph(added(m_timeDock, new GraphPanel, u"Graph"_s, u"The selected operator among its neighbours"_s))
    , operatorCode(added(m_timeDock, new CodePanel(CodePanel::Subject::Operator), u"Code"_s,
                         u"The selected operator's instructions"_s))
    , timeline(
          added(m_timeDock, new TimelinePanel, u"Timeline"_s, u"Each engine's work, and a device profile beside it"_s))
    , source(added(m_timeDock, new SourcePanel, u"Source"_s, u"A kernel's lines, and the time of each"_s))
    , tensors(added(m_tensorDock, new TensorsPanel, u"Tensors"_s, u"What the splitter did with each, and why"_s))
    , changes(added(m_tensorDock, new ChangesPanel, u"Changes"_s, u"The selected cell against the winner or the pin"_s))
    , memory(added(m_tensorDock, new MemoryPanel, u"Memory"_s, u"SBUF address against time"_s))
    , tensorCode(added(m_tensorDock, new CodePanel(CodePanel::Subject::Tensor), u"Code"_s,
                       u"The instructions that touch the selected tensor"_s))
    , scatter(added(m_settingDock, new ScatterView, u"Trade-off"_s,
                    u"memeff against cycles, or throughput against latency"_s))
    , grid(added(m_settingDock, new GridPanel, u"Settings"_s,
                 u"What all cells share: the budget, the skip list and more"_s))
    , log(added(m_settingDock, new LogPanel, u"Log"_s, u"The original's line for each cell"_s))
    , activity(new ActivityBar)
{
    auto* centre = new QWidget;
    auto* box = new QVBoxLayout(centre);
    box->setContentsMargins({});
    box->setSpacing(0);
    box->addWidget(messages);
    box->addWidget(heatmaps, 1);
    connect(heatmaps, &HeatmapPanel::stripChanged, this, &Panels::shareHeight, Qt::QueuedConnection);
    window.setCentralWidget(centre);
    window.setDockNestingEnabled(true);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);

    auto* side = qobject_cast<QSplitter*>(m_summaryDock->widget());
    side->setChildrenCollapsible(false);
    side->addWidget(summary);
    side->addWidget(parts);
    side->setSizes({7000, 3000});
    window.statusBar()->addPermanentWidget(activity);
}

std::vector<InspectorPanel*> Panels::inspectors() const
{
    std::vector<InspectorPanel*> panels;
    for (const View& view : m_views) {
        if (auto* panel = qobject_cast<InspectorPanel*>(view.widget))
            panels.push_back(panel);
    }
    return panels;
}

bool Panels::isInFront(const QWidget& view) const
{
    return std::ranges::any_of(m_docksInFront,
                               [&](const QDockWidget* dock) { return questionIn(*dock).currentView() == &view; });
}

const Panels::View* Panels::activeView() const
{
    const View* active = nullptr;
    for (const View& view : m_views) {
        if (isInFront(*view.widget) && (!active || view.dock->isAncestorOf(QApplication::focusWidget())))
            active = &view;
    }
    return active;
}

void Panels::resetLayout()
{
    setEnlarged(false, false);
    const std::array below{m_timeDock, m_tensorDock, m_settingDock, m_startDock};
    // Qt would otherwise leave the old tab bar behind.
    for (QDockWidget* dock : below)
        m_window.removeDockWidget(dock);
    m_summaryDock->setFloating(false);
    m_window.addDockWidget(Qt::RightDockWidgetArea, m_summaryDock);
    m_summaryDock->show();
    for (QDockWidget* dock : below) {
        dock->setFloating(false);
        m_window.addDockWidget(Qt::BottomDockWidgetArea, dock);
        if (dock != m_timeDock)
            m_window.tabifyDockWidget(m_timeDock, dock);
        dock->show(); // Only now, or the window would grow to hold them side by side.
    }
    m_timeDock->raise();
    // On a small screen the maps come first.
    m_window.resizeDocks({m_summaryDock},
                         {std::min(summary->sizeHint().width(), m_window.window()->width() * 29 / 100)},
                         Qt::Horizontal);
    shareHeight();
}

void Panels::shareHeight() const
{
    const int height = m_window.window()->height();
    const int usual = height * (height < 650 ? 30 : 37) / 100;
    for (QDockWidget* dock : {m_timeDock, m_tensorDock, m_settingDock, m_startDock}) {
        if (m_window.dockWidgetArea(dock) == Qt::BottomDockWidgetArea && !dock->isFloating())
            m_window.resizeDocks({dock}, {heatmaps->isStrip() || heatmaps->isHidden() ? height : usual}, Qt::Vertical);
    }
}

QByteArray Panels::layout() const
{
    return m_beforeEnlarging.isEmpty() ? m_window.saveState(layoutVersion) : m_beforeEnlarging;
}

void Panels::offerEnlarging(QAction* action) const
{
    for (const QDockWidget* dock : {m_timeDock, m_tensorDock, m_settingDock})
        questionIn(*dock).offer(action);
}

void Panels::setEnlarged(bool isEnlarged, bool ofMaps)
{
    if (isEnlarged != m_beforeEnlarging.isEmpty())
        return;
    heatmaps->setEnlarged(isEnlarged && ofMaps);
    heatmaps->setHidden(isEnlarged && !ofMaps);
    if (!isEnlarged) {
        const View* front = activeView();
        m_window.restoreState(std::exchange(m_beforeEnlarging, {}), layoutVersion);
        if (front != nullptr)
            front->dock->raise();
        emit enlargingEnded();
        return;
    }
    m_beforeEnlarging = layout();
    m_summaryDock->hide();
    for (QDockWidget* dock : {m_timeDock, m_tensorDock, m_settingDock, m_startDock}) {
        if (ofMaps)
            dock->hide();
    }
    m_window.centralWidget()->layout()->activate();
    shareHeight();
}

void Panels::focusNextPane()
{
    const QWidget* now = QApplication::focusWidget();
    const View* view = activeView();
    m_window.window()->setAttribute(Qt::WA_KeyboardFocusChange);
    if (heatmaps->isAncestorOf(now))
        reveal(view != nullptr ? *view->widget : *start);
    else
        reveal(m_summaryDock->isAncestorOf(now) ? static_cast<QWidget&>(*heatmaps) : *summary);
}

void Panels::leaveStart() const
{
    m_timeDock->raise();
}

void Panels::setLocked(bool locked) const
{
    for (QDockWidget* dock : {m_summaryDock, m_timeDock, m_tensorDock, m_settingDock, m_startDock}) {
        const QWidget* before = dock->titleBarWidget();
        dock->setTitleBarWidget(locked && !dock->isFloating() ? new QWidget : nullptr);
        delete before;
    }
}

void Panels::reveal(QWidget& panel)
{
    const auto view = std::ranges::find(m_views, &panel, &View::widget);
    QDockWidget* dock = &panel == start ? m_startDock : m_summaryDock;
    if (view != m_views.end())
        dock = view->dock;
    if (&panel == heatmaps ? heatmaps->isHidden() : dock->isHidden())
        setEnlarged(false, false);
    if (view != m_views.end())
        questionIn(*dock).setCurrentView(panel);
    if (&panel != heatmaps) {
        dock->show();
        dock->raise();
    }
    panel.setFocus(Qt::ShortcutFocusReason);
}

} // namespace pga::explorer
