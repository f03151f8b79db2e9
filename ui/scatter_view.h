#pragma once

#include "core/explore/sweep/sweep_result.h"

#include <QWidget>

#include <functional>

namespace pga {

/// The two figures of the trade-off, a point for each feasible cell, with the Pareto front and the baseline.
class ScatterView : public QWidget {
    Q_OBJECT

public:
    explicit ScatterView(QWidget* parent = nullptr);

    void setSweep(const SweepResult& result);
    void setSelected(CellId cell);
    CellId selected() const;

    /// `describeCell` gives the plain text to show over a point.
    void setHoverText(std::function<QString(CellId)> describeCell);

    /// Where a feasible cell's point is, in this widget's coordinates.
    QPointF positionOf(CellId cell) const;

signals:
    void cellChosen(pga::CellId cell);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    bool event(QEvent* event) override;

private:
    class Plot;

    /// The cells whose point is the nearest to `position`, if one is near. Those of a plateau share a point.
    std::vector<CellId> cellsNear(QPointF position) const;

    Plot* m_plot;
    SweepResult m_result{Grid{}};
    CellId m_selected;
    std::function<QString(CellId)> m_describeCell;
};

} // namespace pga
