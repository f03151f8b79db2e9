#include "ui/heatmap/cell_painter.h"

#include "ui/heatmap/color_scale.h"
#include "ui/text.h"

#include <QFontMetricsF>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pga {
namespace {

constexpr int smallestLegiblePixels = 8;

QColor withAlpha(QColor color, int alpha)
{
    color.setAlpha(alpha);
    return color;
}

QRectF inset(const QRectF& rect, double by)
{
    return rect.adjusted(by, by, -by, -by);
}

void outline(QPainter& painter, const QRectF& rect, const QColor& color, double width, Qt::PenStyle style)
{
    painter.setPen(QPen(color, width, style, Qt::FlatCap, Qt::MiterJoin));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(rect);
}

void fillPolygon(QPainter& painter, const QPolygonF& polygon, const QColor& color)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawPolygon(polygon);
}

void paintDiamond(QPainter& painter, QPointF centre, double radius, const QColor& color)
{
    const QPolygonF diamond({QPointF(0, -radius), QPointF(radius, 0), QPointF(0, radius), QPointF(-radius, 0)});
    fillPolygon(painter, diamond.translated(centre), color);
}

/// Lines rather than a pattern brush, which vector formats would turn into a bitmap.
void hatch(QPainter& painter, const QRectF& rect, const QColor& color)
{
    painter.setPen(QPen(color, 1));
    for (int reach = 4; reach < rect.width() + rect.height(); reach += 7) {
        const double across = std::min<double>(reach, rect.width());
        const double down = std::min<double>(reach, rect.height());
        painter.drawLine(rect.topLeft() + QPointF(across, reach - across),
                         rect.topLeft() + QPointF(reach - down, down));
    }
}

/// Returns the colour in which to write on the cell.
QColor paintBackground(QPainter& painter, const QRectF& rect, CellState state, const QColor& scoredColor,
                       const QPalette& palette)
{
    const QColor text = palette.color(QPalette::Text);
    switch (state) {
    case CellState::Scored:
        painter.fillRect(rect, scoredColor);
        return inkOn(scoredColor);
    case CellState::Running:
        painter.fillRect(rect, withAlpha(palette.color(QPalette::Link), 70));
        painter.setPen(Qt::NoPen);
        painter.setBrush(text);
        for (const int dot : {-1, 0, 1})
            painter.drawEllipse(rect.center() + QPointF(dot * std::min(6.0, rect.width() / 4), 0), 1.5, 1.5);
        break;
    case CellState::Infeasible:
        painter.fillRect(rect, withAlpha(text, 45));
        hatch(painter, rect, withAlpha(text, 70));
        break;
    case CellState::Pending:
    case CellState::Incomparable:
        painter.fillRect(rect, withAlpha(text, 18));
        break;
    }
    return text;
}

/// The radius of a cell's marks.
double markSizeIn(QSizeF cell)
{
    return std::clamp(std::min(cell.width(), cell.height()) / 7.5, 3.5, 7.0);
}

void paintMarks(QPainter& painter, const QRectF& rect, const HeatCell& cell, const QColor& ink)
{
    const double size = markSizeIn(rect.size());
    const QRectF frame = inset(rect, 1.5);
    const QRectF corners = inset(frame, size + 0.5);
    // Both fade the cell, since it cannot be the best.
    if (cell.isLate || cell.isMisfit)
        painter.fillRect(rect, withAlpha(ink == Qt::white ? QColor(70, 70, 70) : QColor(225, 225, 225), 165));
    if (cell.isMisfit) {
        const QPolygonF corner({QPointF(0, 0), QPointF(0, -2.4 * size), QPointF(-2.4 * size, 0)});
        fillPolygon(painter, corner.translated(rect.bottomRight()), QColor(0xe8401c));
    }
    if (cell.isWinner) {
        outline(painter, frame, ink, 1.5, Qt::SolidLine);
        paintStar(painter, corners.topLeft() + QPointF(0.5, 0.5), size, ink);
    }
    if (cell.isStock)
        paintDiamond(painter, corners.topRight(), size * 0.85, ink);
    if (cell.isPinned) {
        const QPolygonF corner({QPointF(0, 0), QPointF(0, -2 * size), QPointF(2 * size, 0)});
        fillPolygon(painter, corner.translated(frame.bottomLeft()), ink);
    }
}

struct Lettering {
    QFont font;
    double drop = 0; ///< How far the digits lie under the middle of a cell, to clear the marks at its top.
};

/// The largest font in which every value fits its cell, between the marks or under them. None if that would be too
/// small to read.
std::optional<Lettering> letteringFor(const Heatmap& map, QSizeF cell, QFont font)
{
    QString longest;
    for (const CellId id : map.grid.cells())
        longest = std::max(longest, map.textOf(id), [](const auto& a, const auto& b) { return a.size() < b.size(); });
    const double marks = 2 * markSizeIn(cell) + 3;
    for (int pixels = QFontInfo(font).pixelSize() + 2; pixels >= smallestLegiblePixels; --pixels) {
        font.setPixelSize(pixels);
        const QFontMetricsF metrics(font);
        const double spareWidth = cell.width() - metrics.horizontalAdvance(longest);
        const double spareHeight = cell.height() - metrics.capHeight();
        if (spareWidth >= 2 * marks && spareHeight >= 6)
            return Lettering{font};
        if (spareWidth >= (pixels > smallestLegiblePixels + 1 ? pixels : 4) && spareHeight >= marks + 3)
            return Lettering{font, std::max(0.0, marks - spareHeight / 2)};
    }
    return std::nullopt;
}

/// A faint line parts cells with one plan, and a gap parts all others, so that each plateau stands as one block.
void paintBorders(QPainter& painter, const Heatmap& map, const CellLayout& layout, const QColor& background)
{
    QList<QLineF> within;
    QList<QLineF> between;
    const auto add = [&](CellId cell, CellId neighbour, const QLineF& line) {
        const std::optional<PlanKey>& plan = map.cells[cell].plan;
        (plan && plan == map.cells[neighbour].plan ? within : between).append(line);
    };
    for (const CellId cell : map.grid.cells()) {
        const std::size_t row = map.grid.rowOf(cell);
        const std::size_t column = map.grid.columnOf(cell);
        const QRectF rect = layout.rectOf(cell);
        if (column > 0)
            add(cell, map.grid.cellAt(row, column - 1), {rect.topLeft(), rect.bottomLeft()});
        if (row > 0)
            add(cell, map.grid.cellAt(row - 1, column), {rect.bottomLeft(), rect.bottomRight()});
    }
    const QSizeF size = layout.rectOf(CellId(0)).size();
    painter.setPen(QPen(QColor(128, 128, 128, 60), 1));
    painter.drawLines(within);
    painter.setPen(QPen(background, std::min(size.width(), size.height()) < 14 ? 0.5 : 2));
    painter.drawLines(between);
}

/// One dashed line goes round all the near-ties, just inside them. Where every cell is one, there is none.
void paintNearTies(QPainter& painter, const Heatmap& map, const CellLayout& layout, const ColorScale& scale)
{
    const auto isTied = [&](std::size_t row, std::size_t column) {
        if (row >= map.grid.rowCount() || column >= map.grid.columnCount())
            return true; // Beyond the grid, on either side.
        const HeatCell& cell = map.cells[map.grid.cellAt(row, column)];
        return cell.isNearTie || cell.isWinner;
    };
    for (const CellId id : map.grid.cells()) {
        if (!map.cells[id].isNearTie)
            continue;
        const std::size_t row = map.grid.rowOf(id);
        const std::size_t column = map.grid.columnOf(id);
        const QRectF rect = layout.rectOf(id);
        const QRectF in = inset(rect, 2.5);
        painter.setPen(QPen(withAlpha(inkOn(scale.colorOf(map.cells[id].value)), 190), 1, Qt::DashLine));
        for (const auto& [isInside, line] :
             {std::pair(isTied(row + 1, column), QLineF(rect.left(), in.top(), rect.right(), in.top())),
              std::pair(isTied(row - 1, column), QLineF(rect.left(), in.bottom(), rect.right(), in.bottom())),
              std::pair(isTied(row, column - 1), QLineF(in.left(), rect.top(), in.left(), rect.bottom())),
              std::pair(isTied(row, column + 1), QLineF(in.right(), rect.top(), in.right(), rect.bottom()))}) {
            if (!isInside)
                painter.drawLine(line);
        }
    }
}

struct LegendEntry {
    QString label;
    HeatCell cell{};
    bool isSelected = false;
    bool isPlateau = false;
    QRectF swatch{};
};

/// The entries that the map calls for, with their places, flowing from left to right.
std::vector<LegendEntry> legendEntries(const Heatmap& map, const QFont& font, int width)
{
    constexpr CellState scored = CellState::Scored;
    std::vector<LegendEntry> entries{
        {.label = map.grid.isScenario() ? u"best"_s : u"winner"_s, .cell = {.state = scored, .isWinner = true}},
        {.label = u"within %1%"_s.arg(map.noisePercent), .cell = {.state = scored, .isNearTie = true}},
        {.label = u"stock"_s, .cell = {.state = scored, .isStock = true}},
        {.label = u"pinned"_s, .cell = {.state = scored, .isPinned = true}},
        {.label = u"selected"_s, .cell = {.state = scored}, .isSelected = true},
        {.label = u"joined: same plan"_s, .cell = {.state = scored}, .isPlateau = true},
        {.label = u"does not fit in HBM"_s, .cell = {.state = scored, .isMisfit = true}},
        {.label = u"over the latency"_s, .cell = {.state = scored, .isLate = true}},
        {.label = u"by parts"_s, .cell = {.state = scored, .isEstimate = true}},
        {.label = u"infeasible"_s, .cell = {.state = CellState::Infeasible}},
        {.label = u"running"_s, .cell = {.state = CellState::Running}},
        {.label = u"pending"_s},
    };
    std::erase_if(entries, [&](const LegendEntry& entry) {
        const HeatCell& mark = entry.cell;
        if (entry.isPlateau)
            return std::ranges::none_of(map.cells, [](const HeatCell& cell) { return cell.plan.has_value(); });
        return !entry.isSelected && std::ranges::none_of(map.cells, [&](const HeatCell& cell) {
            return (mark.state == scored || cell.state == mark.state) && (cell.isWinner || !mark.isWinner)
                && (cell.isNearTie || !mark.isNearTie) && (cell.isStock || !mark.isStock)
                && (cell.isPinned || !mark.isPinned) && (cell.isMisfit || !mark.isMisfit)
                && (cell.isLate || !mark.isLate) && (cell.isEstimate || !mark.isEstimate);
        });
    });
    constexpr double margin = 8;
    const QFontMetricsF metrics(font);
    const QSizeF swatch(24, std::max(18.0, std::ceil(metrics.height())));
    QPointF place(margin, 3);
    for (LegendEntry& entry : entries) {
        const double needed = swatch.width() + 5 + std::ceil(metrics.horizontalAdvance(entry.label));
        if (place.x() > margin && place.x() + needed > width - margin)
            place = {margin, place.y() + swatch.height() + 4};
        entry.swatch = {place, swatch};
        place.rx() += needed + 14;
    }
    return entries;
}

} // namespace

QRectF CellLayout::rectOf(CellId cell) const
{
    // Whole pixels keep the edges sharp.
    const auto edge = [](double length, std::size_t index, std::size_t count) {
        return std::round(length * static_cast<double>(index) / static_cast<double>(count));
    };
    const std::size_t column = grid.columnOf(cell);
    const std::size_t row = grid.rowCount() - 1 - grid.rowOf(cell);
    const auto corner = [&](std::size_t step) {
        return area.topLeft()
            + QPointF(edge(area.width(), column + step, grid.columnCount()),
                      edge(area.height(), row + step, grid.rowCount()));
    };
    return {corner(0), corner(1)};
}

CellId CellLayout::nearestTo(QPointF point) const
{
    const auto indexAt = [](double distance, double length, std::size_t count) {
        const auto total = static_cast<double>(count);
        return static_cast<std::size_t>(std::clamp(distance / std::max(length, 1.0) * total, 0.0, total - 1));
    };
    return grid.cellAt(indexAt(area.bottom() - point.y(), area.height(), grid.rowCount()),
                       indexAt(point.x() - area.left(), area.width(), grid.columnCount()));
}

void paintCells(QPainter& painter, const Heatmap& map, const QRectF& area, const QPalette& palette)
{
    if (map.cells.empty())
        return;
    const CellLayout layout{map.grid, area};
    const ColorScale scale(map);
    const std::optional<Lettering> lettering = letteringFor(map, layout.rectOf(CellId(0)).size(), painter.font());
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(lettering ? lettering->font : painter.font());
    for (const CellId id : map.grid.cells()) {
        const HeatCell& cell = map.cells[id];
        const QRectF rect = layout.rectOf(id);
        const QColor ink = paintBackground(painter, rect, cell.state, scale.colorOf(cell.value), palette);
        paintMarks(painter, rect, cell, ink);
        painter.setPen(ink);
        if (lettering)
            painter.drawText(rect.translated(0, lettering->drop), Qt::AlignCenter | Qt::TextDontClip, map.textOf(id));
    }
    paintBorders(painter, map, layout, palette.color(QPalette::Base));
    paintNearTies(painter, map, layout, scale);
    painter.restore();
}

QRectF StripLayout::rectOf(CellId cell) const
{
    const auto edge = [&](std::size_t index) {
        return area.left() + std::round(area.width() * static_cast<double>(index) / static_cast<double>(cells));
    };
    return {QPointF(edge(cell.value), area.top()), QPointF(edge(cell.value + 1), area.bottom())};
}

CellId StripLayout::nearestTo(QPointF point) const
{
    const auto count = static_cast<double>(cells);
    return CellId(
        static_cast<std::size_t>(std::clamp((point.x() - area.left()) / area.width() * count, 0.0, count - 1)));
}

void paintStrip(QPainter& painter, const Heatmap& map, const QRectF& area, const QPalette& palette)
{
    const StripLayout layout{map.cells.size(), area};
    // The other map of a flat sweep may vary, to no effect.
    const int opacity = map.isFlat() ? 255 : 110;
    const ColorScale scale(map);
    painter.save();
    for (const CellId id : map.grid.cells()) {
        const HeatCell& cell = map.cells[id];
        const bool endsRow = map.grid.columnOf(id) + 1 == map.grid.columnCount();
        painter.fillRect(layout.rectOf(id).adjusted(0, 0, endsRow ? -2 : 0, 0),
                         cell.state == CellState::Scored ? withAlpha(scale.colorOf(cell.value), opacity)
                                                         : withAlpha(palette.color(QPalette::Text), 18));
    }
    // Its cells are too narrow for marks, which stand above them.
    painter.setRenderHint(QPainter::Antialiasing);
    constexpr double size = 5;
    for (const CellId id : map.grid.cells()) {
        const HeatCell& cell = map.cells[id];
        const QPointF centre(layout.rectOf(id).center().x(), area.top() - size - 3);
        if (cell.isWinner)
            paintStar(painter, centre, size + 1, palette.color(QPalette::Text));
        else if (cell.isStock)
            paintDiamond(painter, centre, size * 0.85, palette.color(QPalette::Text));
    }
    painter.restore();
}

void paintSelection(QPainter& painter, const QRectF& rect)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    outline(painter, inset(rect, -1), Qt::white, 4, Qt::SolidLine);
    outline(painter, inset(rect, -1), QColor(0xe8401c), 2.6, Qt::SolidLine);
    painter.restore();
}

void paintStar(QPainter& painter, QPointF centre, double radius, const QColor& color)
{
    QPolygonF star;
    for (int corner = 0; corner < 10; ++corner) {
        const double angle = corner * std::numbers::pi / 5;
        star << centre + QPointF(std::sin(angle), -std::cos(angle)) * (corner % 2 == 0 ? radius : radius * 0.45);
    }
    fillPolygon(painter, star, color);
}

void paintLegend(QPainter& painter, const Heatmap& map, int width, const QPalette& palette)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    for (const LegendEntry& entry : legendEntries(map, painter.font(), width)) {
        const QRectF& rect = entry.swatch;
        paintMarks(painter, rect, entry.cell, paintBackground(painter, rect, entry.cell.state, 0x9fd7b4, palette));
        if (entry.cell.isNearTie)
            outline(painter, inset(rect, 2.5), Qt::black, 1, Qt::DashLine);
        if (entry.cell.isEstimate) {
            painter.setPen(Qt::black);
            painter.drawText(rect, Qt::AlignCenter, u"≈"_s);
        }
        if (entry.isSelected)
            paintSelection(painter, inset(rect, 3));
        if (entry.isPlateau) {
            painter.setPen(QPen(palette.color(QPalette::Base), 2));
            painter.drawPolyline(QPolygonF(
                {QPointF(rect.center().x(), rect.top()), rect.center(), QPointF(rect.right(), rect.center().y())}));
        }
        painter.setPen(palette.color(QPalette::Text));
        painter.drawText(QRectF(rect.right() + 5, rect.top(), width, rect.height()), Qt::AlignVCenter, entry.label);
    }
    painter.restore();
}

int legendHeight(const Heatmap& map, const QFont& font, int width)
{
    return qRound(legendEntries(map, font, width).back().swatch.bottom()) + 5;
}

} // namespace pga
