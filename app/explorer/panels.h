#pragma once

#include <QMainWindow>

#include <vector>

namespace pga {
class ActivityBar;
class ChangesPanel;
class CodePanel;
class FlamePanel;
class GraphPanel;
class GridPanel;
class HeatmapPanel;
class InspectorPanel;
class LogPanel;
class MemoryPanel;
class MessageBar;
class OperatorsPanel;
class PartsPanel;
class QuestionPanel;
class RooflinePanel;
class ScatterView;
class SourcePanel;
class StartPanel;
class SummaryPanel;
class TensorsPanel;
class TimelinePanel;
} // namespace pga

namespace pga::explorer {

/// The window's widgets, and their places: the heatmaps, the summary beside them, and under them a dock for each of the
/// user's three questions.
class Panels : public QObject {
    Q_OBJECT

public:
    struct View {
        QWidget* widget;
        QString title;
        QDockWidget* dock; ///< Its question's.
    };

private:
    // These come first, since making a view adds to them.
    QMainWindow& m_window;
    std::vector<View> m_views;
    QDockWidget* m_timeDock;
    QDockWidget* m_tensorDock;
    QDockWidget* m_settingDock;
    QDockWidget* m_summaryDock;
    QDockWidget* m_startDock;
    std::vector<const QDockWidget*> m_docksInFront;
    QByteArray m_beforeEnlarging; // The layout to go back to. Empty unless something is enlarged.

public:
    /// Raise this when docks come or go, so that no saved layout hides one.
    static constexpr int layoutVersion = 3;

    explicit Panels(QMainWindow& window);

    void resetLayout();
    /// As it is when nothing is enlarged.
    QByteArray layout() const;
    /// It then has a button in each question.
    void offerEnlarging(QAction* action) const;
    /// Gives the whole window to the maps or to the views. Or takes that back.
    void setEnlarged(bool isEnlarged, bool ofMaps);
    /// Between the maps and the views, which get all that a strip leaves.
    void shareHeight() const;
    void focusNextPane();
    void leaveStart() const;
    /// Locked panels have no title bars, which leaves more room on a small screen.
    void setLocked(bool locked) const;
    /// Brings a view, the maps, the summary or the start to the front, and gives it the keys.
    void reveal(QWidget& panel);
    const std::vector<View>& views() const { return m_views; }
    /// The views that follow the selected cell, operator and tensor.
    std::vector<InspectorPanel*> inspectors() const;
    bool isInFront(const QWidget& view) const;
    /// The one in front that has the focus, or else any in front. Null if all are closed.
    const View* activeView() const;

    MessageBar* messages;
    HeatmapPanel* heatmaps;
    SummaryPanel* summary;
    PartsPanel* parts; ///< Under the summary, while there are any.
    StartPanel* start;

    OperatorsPanel* operators;
    FlamePanel* flame;
    RooflinePanel* roofline;
    GraphPanel* graph;
    CodePanel* operatorCode;
    TimelinePanel* timeline;
    SourcePanel* source;
    TensorsPanel* tensors;
    ChangesPanel* changes;
    MemoryPanel* memory;
    CodePanel* tensorCode;
    ScatterView* scatter;
    GridPanel* grid;
    LogPanel* log;
    ActivityBar* activity;

signals:
    void frontChanged();
    /// Something that was hidden had to be shown.
    void enlargingEnded();

private:
    QDockWidget* newDock(const QString& title, QWidget* content);
    QDockWidget* newQuestion(const QString& title);
    template <typename Panel>
    Panel* added(QDockWidget* question, Panel* view, const QString& title, const QString& help);
};

} // namespace pga::explorer
