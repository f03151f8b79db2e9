#include "app/explorer/panels.h"

#include "ui/grid_panel.h"
#include "ui/heatmap/heatmap_panel.h"
#include "ui/inspector/changes_panel.h"
#include "ui/inspector/memory_panel.h"
#include "ui/inspector/tensors_panel.h"
#include "ui/inspector/timeline_panel.h"
#include "ui/log_panel.h"
#include "ui/message_bar.h"
#include "ui/scatter_view.h"
#include "ui/summary_panel.h"
#include "ui/text.h"

#include <QDockWidget>
#include <QLabel>
#include <QProgressBar>
#include <QStatusBar>
#include <QVBoxLayout>

namespace pga::explorer {
namespace {

QDockWidget* dockOf(const QWidget* panel)
{
    return qobject_cast<QDockWidget*>(panel->parentWidget());
}

void stack(QMainWindow& window, Qt::DockWidgetArea area, const std::vector<QDockWidget*>& docks)
{
    QDockWidget* front = docks.front();
    for (QDockWidget* dock : docks) {
        dock->setFloating(false);
        window.addDockWidget(area, dock);
        dock->show();
        if (dock != front)
            window.tabifyDockWidget(front, dock);
    }
    front->raise();
}

} // namespace

template <typename Panel>
Panel* Panels::docked(Panel* panel, const QString& title, Qt::DockWidgetArea area)
{
    auto* dock = new QDockWidget(title, &m_window);
    dock->setObjectName(title);
    dock->setWidget(panel);
    m_docks.push_back(dock);
    m_stacks[area].push_back(dock);
    return panel;
}

/// This is the one list of panels. Their tabs, their menu and their shortcuts follow its order.
Panels::Panels(QMainWindow& window)
    : m_window(window)
    , messages(new MessageBar)
    , heatmaps(new HeatmapPanel)
    , tensors(docked(new TensorsPanel, u"Tensors"_s, Qt::BottomDockWidgetArea))
    , changes(docked(new ChangesPanel, u"Changes"_s, Qt::BottomDockWidgetArea))
    , timeline(docked(new TimelinePanel, u"Timeline"_s, Qt::BottomDockWidgetArea))
    , memory(docked(new MemoryPanel, u"Memory"_s, Qt::BottomDockWidgetArea))
    , scatter(docked(new ScatterView, u"Trade-off"_s, Qt::BottomDockWidgetArea))
    , log(docked(new LogPanel, u"Log"_s, Qt::BottomDockWidgetArea))
    , summary(docked(new SummaryPanel, u"Summary"_s, Qt::RightDockWidgetArea))
    , grid(docked(new GridPanel(maxGridCells), u"Grid"_s, Qt::RightDockWidgetArea))
    , activity(new QLabel)
    , progress(new QProgressBar)
{
    auto* centre = new QWidget;
    auto* box = new QVBoxLayout(centre);
    box->setContentsMargins({});
    box->setSpacing(0);
    box->addWidget(messages);
    box->addWidget(heatmaps, 1);
    window.setCentralWidget(centre);
    window.setDockNestingEnabled(true);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);

    activity->setTextFormat(Qt::PlainText);
    progress->setFixedSize(160, activity->fontMetrics().height());
    progress->setTextVisible(false);
    window.statusBar()->addPermanentWidget(activity);
    window.statusBar()->addPermanentWidget(progress);
}

std::vector<InspectorPanel*> Panels::inspectors() const
{
    std::vector<InspectorPanel*> panels;
    for (const QDockWidget* dock : m_docks) {
        if (auto* panel = qobject_cast<InspectorPanel*>(dock->widget()))
            panels.push_back(panel);
    }
    return panels;
}

void Panels::resetLayout() const
{
    for (const auto& [area, docks] : m_stacks)
        stack(m_window, area, docks);
    m_window.resizeDocks({dockOf(summary)}, {summary->sizeHint().width()}, Qt::Horizontal);
    m_window.resizeDocks({dockOf(tensors)}, {m_window.height() * 32 / 100}, Qt::Vertical);
}

void Panels::setLocked(bool locked) const
{
    for (QDockWidget* dock : m_docks) {
        const QWidget* before = dock->titleBarWidget();
        dock->setTitleBarWidget(locked && !dock->isFloating() ? new QWidget : nullptr);
        delete before;
    }
}

void Panels::reveal(QWidget& panel) const
{
    dockOf(&panel)->show();
    dockOf(&panel)->raise();
    panel.setFocus();
}

} // namespace pga::explorer
