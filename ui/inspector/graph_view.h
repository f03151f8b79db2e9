#pragma once

#include "ui/inspector/graph_layout.h"
#include "ui/inspector/selection.h"

#include <QGraphicsView>

namespace pga {

/// The colour and the dashes of an edge.
QPen penOf(Passage passage);

/// Draws a neighbourhood that has been laid out. The wheel zooms, dragging pans, and the arrow keys go along the edges.
class GraphView final : public QGraphicsView {
    Q_OBJECT

public:
    explicit GraphView(QWidget* parent);

    QSizeF sizeOf(const Neighbourhood::Node& node) const;
    /// It keeps nothing of the run but values.
    void showGraph(const Inspection& run, const Neighbourhood& graph, const GraphLayout& layout);
    void clear();

signals:
    void chosen(const pga::Selection& selection);
    void activated();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void addBox(const Inspection& run, const Neighbourhood::Node& node, const QRectF& rect, bool isCentre);
    void addLine(const Inspection& run, const Neighbourhood::Edge& edge, const QPainterPath& path);
    void makeChoosable(QGraphicsItem& item, const Selection& selection, const QString& toolTip);
    void fit();

    std::vector<Selection> m_choices;
    Selection m_producer; // Of the centre, like the next.
    Selection m_user;
    QPointF m_centre;
    QPoint m_pressedAt;
};

} // namespace pga
