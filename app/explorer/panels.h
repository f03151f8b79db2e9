#pragma once

#include <QMainWindow>

#include <map>
#include <vector>

class QLabel;
class QProgressBar;

namespace pga {
class ChangesPanel;
class GridPanel;
class HeatmapPanel;
class InspectorPanel;
class LogPanel;
class MemoryPanel;
class MessageBar;
class ScatterView;
class SummaryPanel;
class TensorsPanel;
class TimelinePanel;
} // namespace pga

namespace pga::explorer {

/// More would leave a cell too small to point at.
constexpr std::size_t maxGridCells = 4096;

/// The window's widgets, and their places.
class Panels {
    // These come first, since making a panel adds to them.
    QMainWindow& m_window;
    std::vector<QDockWidget*> m_docks;
    std::map<Qt::DockWidgetArea, std::vector<QDockWidget*>> m_stacks;

public:
    /// Raise this when docks come or go, so that no saved layout hides one.
    static constexpr int layoutVersion = 1;

    explicit Panels(QMainWindow& window);

    void resetLayout() const;
    /// Locked panels have no title bars, which leaves more room on a small screen.
    void setLocked(bool locked) const;
    /// Opens a panel's dock, and brings it to the front.
    void reveal(QWidget& panel) const;
    const std::vector<QDockWidget*>& docks() const { return m_docks; }
    /// The panels that follow the selected cell and tensor.
    std::vector<InspectorPanel*> inspectors() const;

    MessageBar* messages;
    HeatmapPanel* heatmaps;

    TensorsPanel* tensors;
    ChangesPanel* changes;
    TimelinePanel* timeline;
    MemoryPanel* memory;
    ScatterView* scatter;
    LogPanel* log;
    SummaryPanel* summary;
    GridPanel* grid;
    QLabel* activity;
    QProgressBar* progress;

private:
    template <typename Panel>
    Panel* docked(Panel* panel, const QString& title, Qt::DockWidgetArea area);
};

} // namespace pga::explorer
