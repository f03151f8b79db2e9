#pragma once

#include "ui/heatmap/heatmap.h"

#include <QWidget>

#include <functional>

class QPicture;

namespace pga {

/// One heatmap with its axes and colour bar. It asks for a selection, and shows the one that it is given.
class HeatmapView : public QWidget {
    Q_OBJECT

public:
    explicit HeatmapView(QWidget* parent = nullptr);

    void setHeatmap(Heatmap map);
    const Heatmap& heatmap() const;

    /// A strip has the cells in one row, without axes or figures.
    void setStrip(bool isStrip);
    bool isStrip() const;

    void setSelected(CellId cell);
    CellId selected() const;

    /// `describeCell` gives the plain text to show over a cell.
    void setHoverText(std::function<QString(CellId)> describeCell);

    /// In this widget's coordinates.
    QRectF rectOf(CellId cell) const;

    /// The map as vector drawing commands, without the selection.
    QPicture picture(QSize size) const;

signals:
    void cellChosen(pga::CellId cell);
    /// The user dragged from one corner of a block of cells to the other.
    void regionChosen(pga::CellId from, pga::CellId to);
    void menuRequested(QPoint globalPosition);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    bool event(QEvent* event) override;

private:
    class Plot;

    QRectF stripArea() const { return QRectF(rect()).adjusted(6, 16, -8, -5); }
    CellId cellAt(QPointF point) const;
    void showHoverText(QPoint point);
    void endDrag();

    Plot* m_plot;
    std::function<QString(CellId)> m_describeCell;
    std::optional<QPointF> m_pressedAt;
};

} // namespace pga
