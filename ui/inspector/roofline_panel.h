#pragma once

#include "ui/inspector/panel.h"

namespace pga {

class LineLabel;

/// A point for each operator, sized by its time: its rate of work against its work for each byte of HBM traffic.
class RooflinePanel final : public InspectorPanel {
    Q_OBJECT

public:
    explicit RooflinePanel(QWidget* parent = nullptr);

    /// In the coordinates of the child named "roofline".
    QPointF positionOf(ModelOperatorId id) const;

private:
    class Plot;

    void showInspection() override;
    void showSelection() override;

    Plot* m_plot;
    LineLabel* m_rates;
    QLabel* m_legend;
};

} // namespace pga
