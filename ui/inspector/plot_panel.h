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
    /// The view stays where it is if the module is the same and the user has zoomed in.
    void setInspection(const std::shared_ptr<const Inspection>& inspection) override;

    std::pair<double, double> timeRange() const;

public slots:
    void setTimeRange(double from, double until);

signals:
    /// The user zoomed or panned.
    void timeRangeChanged(double from, double until);

protected:
    /// It takes the plot over.
    PlotPanel(TimePlot* plot, QWidget* parent);

    const std::shared_ptr<const Inspection>& inspection() const { return m_inspection; }
    TimePlot* plot() const { return m_plot; }
    /// The summary, then `extras`, then the zoom buttons.
    QList<QWidget*> barWith(const QList<QWidget*>& extras) const;

    /// Updates what a panel has beside its plot, and gives the line above it. `run` is null if nothing ran.
    virtual QString summarize(const Inspection* run) = 0;
    void showSelection() override;

private:
    std::shared_ptr<const Inspection> m_inspection;
    TimePlot* m_plot;
    LineLabel* m_summary;
    QToolButton* m_zoomToTensor;
    QToolButton* m_zoomOut;
};

} // namespace pga
