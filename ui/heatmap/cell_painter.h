#pragma once

#include "ui/heatmap/heatmap.h"

#include <QPalette>
#include <QRectF>

class QPainter;

namespace pga {

/// Where a grid's cells lie in an area: columns from left to right, rows from the bottom up.
struct CellLayout {
    const Grid& grid;
    QRectF area;

    QRectF rectOf(CellId cell) const;
    /// The cell at `point`, or the nearest one if that is outside the area.
    CellId nearestTo(QPointF point) const;
};

/// The same for a strip, which has all the cells side by side in grid order.
struct StripLayout {
    std::size_t cells;
    QRectF area;

    QRectF rectOf(CellId cell) const;
    CellId nearestTo(QPointF point) const;
};

/// It needs room for marks above `area`.
void paintStrip(QPainter& painter, const Heatmap& map, const QRectF& area, const QPalette& palette);

/// Draws every cell with its value and marks, and the outlines of the plateaus.
void paintCells(QPainter& painter, const Heatmap& map, const QRectF& area, const QPalette& palette);

void paintSelection(QPainter& painter, const QRectF& rect);

void paintStar(QPainter& painter, QPointF centre, double radius, const QColor& color);

/// Draws the key to the marks that a map has, in as many lines as `width` calls for.
void paintLegend(QPainter& painter, const Heatmap& map, int width, const QPalette& palette);
int legendHeight(const Heatmap& map, const QFont& font, int width);

} // namespace pga
