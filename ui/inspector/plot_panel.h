#pragma once

#include "ui/inspector/panel.h"

class QToolButton;

namespace pga {

class LineLabel;
class TimePlot;

/// A panel with a plot against time. Times are in cycles.
class PlotPanel : public InspectorPanel {
    Q_OBJECT

public:
    std::pair<double, double> timeRange() const;
    void zoomToSelection();

public slots:
    void setTimeRange(double from, double until);

signals:
    /// The user zoomed or panned.
    void timeRangeChanged(double from, double until);

protected:
    /// It takes the plot over.
    PlotPanel(TimePlot* plot, QWidget* parent);

    TimePlot* plot() const { return m_plot; }
    /// The summary, then `extras`, then the zoom buttons.
    QList<QWidget*> barWith(const QList<QWidget*>& extras) const;

    /// Updates what a panel has beside its plot, and gives the line above it. There may be no run.
    virtual QString summarize() = 0;
    void showSummary();
    /// The view stays where it is if the module is the same and the user has zoomed in.
    void showInspection() override;
    void showSelection() override;

private:
    std::weak_ptr<const Module> m_module; // Of the run before.
    TimePlot* m_plot;
    LineLabel* m_summary;
    QToolButton* m_zoomIn;
    QToolButton* m_zoomOut;
};

} // namespace pga
