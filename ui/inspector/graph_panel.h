#pragma once

#include "ui/inspector/graph_layout.h"
#include "ui/inspector/panel.h"

class QSpinBox;

namespace pga {

class GraphView;

/// The selected operator among its neighbours, coloured by cost. Each edge shows whether the cell keeps it on chip.
class GraphPanel final : public InspectorPanel {
    Q_OBJECT

public:
    explicit GraphPanel(QWidget* parent = nullptr);

    /// Where an operator's box is, in the coordinates of the viewport of the child named "graph". Absent until the
    /// layout has come, and if the operator is not near the centre.
    std::optional<QPoint> positionOf(ModelOperatorId id) const;

private:
    void showInspection() override;
    void showSelection() override;
    void changeEvent(QEvent* event) override;
    void startLayout();
    void draw();

    GraphView* m_view;
    QSpinBox* m_reach;
    GraphLayouter m_layouter;
    ModelOperatorId m_centre;
    Neighbourhood m_graph;
    std::optional<GraphLayout> m_layout; // Of that graph.
};

} // namespace pga
