#include "ui/heatmap/heatmap_view.h"

#include "core/explore/settings/setting_table.h"
#include "ui/heatmap/cell_painter.h"
#include "ui/heatmap/color_scale.h"
#include "ui/plot_style.h"
#include "ui/text.h"

#include <QApplication>
#include <QPicture>
#include <QToolTip>
#include <QVBoxLayout>

#include <algorithm>

namespace pga {
namespace {

/// Labels the cells along an axis, leaving out as many as it takes to give each label `room` pixels of `length`.
void labelAxis(QCPAxis& axis, const QStringList& labels, int length, int room)
{
    const qsizetype stride = 1 + labels.size() * room / std::max(length, 1);
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (qsizetype index = 0; index < labels.size(); index += stride)
        ticker->addTick(static_cast<double>(index), labels[index]);
    axis.setTicker(ticker);
    axis.setRange(-0.5, static_cast<double>(std::max<qsizetype>(labels.size(), 1)) - 0.5);
}

QStringList labelsOf(const Axis& axis)
{
    QStringList labels;
    for (std::size_t index = 0; index < axis.values.size(); ++index)
        labels << valueText(axis, index);
    return labels;
}

/// With the note or the unit, if that fits in `room` pixels.
QString titleOf(const Axis& axis, const QString& note, const QFontMetrics& metrics, int room)
{
    const QString name = metrics.elidedText(toQString(axis.name), Qt::ElideRight, room);
    const QString detail = note.isEmpty() && !axis.name.empty() && !axis.values.back().ends_with('x')
        ? toQString(settingNamed(axis.name).unit)
        : note;
    const QString full = u"%1 (%2)"_s.arg(name, detail);
    return detail.isEmpty() || metrics.horizontalAdvance(full) > room ? name : full;
}

/// Under a curve, the room below zero is the cells'.
class CurveTicker final : public QCPAxisTicker {
protected:
    QVector<double> createTickVector(double step, const QCPRange& range) override
    {
        QVector<double> ticks = QCPAxisTicker::createTickVector(step, range);
        ticks.removeIf([](double tick) { return tick < 0; });
        return ticks;
    }
};

/// At 1, 2 and 5 times each power of ten.
class WideTicker final : public QCPAxisTicker {
protected:
    QVector<double> createTickVector(double /*step*/, const QCPRange& range) override
    {
        const bool isVeryWide = range.upper > 1000 * range.lower;
        QVector<double> ticks;
        for (int power = qFloor(std::log10(range.lower)); power <= qCeil(std::log10(range.upper)); ++power) {
            for (const int digit : isVeryWide ? QList{1} : QList{1, 2, 5})
                ticks << digit * std::pow(10, power);
        }
        return ticks;
    }
};

} // namespace

class HeatmapView::Plot final : public QCustomPlot {
public:
    explicit Plot(QWidget* parent)
        : QCustomPlot(parent)
        , m_colorBar(new QCPColorScale(this))
        , m_curve(addGraph())
    {
        // The view around the plot takes all input.
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setFocusPolicy(Qt::NoFocus);

        for (QCPAxis* axis : {xAxis, yAxis}) {
            axis->grid()->setVisible(false);
            axis->setTickLength(0, 0);
            axis->setLabelPadding(1);
            axis->setPadding(2);
            axis->setTickLabelPadding(3);
        }
        axisRect()->setMinimumMargins({4, 8, 4, 4});
        plotLayout()->addElement(0, 1, m_colorBar);
        plotLayout()->setColumnSpacing(0);
        m_colorBar->setBarWidth(10);
        m_colorBar->axis()->setSubTicks(false);
        m_colorBar->axis()->setTickLength(0, 2);
        m_colorBar->axis()->setTickLabelPadding(2);

        auto* margins = new QCPMarginGroup(this);
        axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
        m_colorBar->setMarginGroup(QCP::msTop | QCP::msBottom, margins);

        new Drawing(this, u"main"_s, [this](QPainter& painter) {
            painter.setFont(font());
            paintCells(painter, map, cellLayout().area, palette());
        });
        m_cursor = new Drawing(this, u"overlay"_s, [this](QPainter& painter) { paintCursor(painter); });
        connect(this, &QCustomPlot::beforeReplot, this, [this] { prepare(); });
    }

    CellLayout cellLayout() const
    {
        QRectF area = axisRect()->rect();
        if (map.isCurve())
            area.setTop(std::round(yAxis->coordToPixel(0)) + 4);
        return {map.grid, area};
    }
    void redraw() { replot(rpQueuedReplot); }

    QPicture picture(QSize size)
    {
        QPicture recording;
        QCPPainter painter(&recording);
        painter.setMode(QCPPainter::pmVectorized);
        m_cursor->setVisible(false);
        prepare(size);
        toPainter(&painter, size.width(), size.height());
        painter.end();
        m_cursor->setVisible(true);
        replot();
        return recording;
    }

    Heatmap map;
    CellId selected;
    CellId dragFrom;
    CellId dragTo;

protected:
    bool event(QEvent* event) override
    {
        if (changesLook(*event))
            redraw();
        return QCustomPlot::event(event);
    }

private:
    void prepare() { prepare(size()); }

    void prepare(QSize room)
    {
        followPalette(*this);
        followPalette(*m_colorBar->axis(), *this);
        xAxis->setBasePen(Qt::NoPen);
        yAxis->setBasePen(Qt::NoPen);

        const QFontMetrics metrics(xAxis->tickLabelFont());
        const int line = metrics.height();
        const QSize area(room.width() - 7 * line, room.height() - 4 * line);
        const QStringList columns = labelsOf(map.grid.columns);
        int widest = 0;
        for (const QString& label : columns)
            widest = std::max(widest, metrics.horizontalAdvance(label + u' '));
        xAxis->setLabel(titleOf(map.grid.columns, map.axisNotes[map.isCurve() ? 0 : 1], fontMetrics(), area.width()));
        labelAxis(*xAxis, columns, area.width(), widest);
        m_curve->data()->clear();
        yAxis->grid()->setVisible(map.isCurve());
        if (map.isCurve()) {
            prepareCurve(area.height(), 3 * line);
        } else {
            yAxis->setLabel(titleOf(map.grid.rows, map.axisNotes[0], fontMetrics(), area.height() + 2 * line));
            labelAxis(*yAxis, labelsOf(map.grid.rows), area.height(), line);
        }
        prepareColorBar();
    }

    /// The cells take the lowest `strip` pixels of `height`.
    void prepareCurve(int height, int strip)
    {
        for (const CellId id : map.grid.cells())
            m_curve->addData(id.value, map.cells[id].state == CellState::Scored ? map.cells[id].value : qQNaN());
        const QColor color = palette().color(QPalette::Link);
        m_curve->setPen(QPen(color, 2));
        m_curve->setScatterStyle({QCPScatterStyle::ssDisc, color, 7});
        const double highest = map.range().value_or(ValueRange{}).highest;
        const double top = highest > 0 ? 1.06 * highest : 1;
        yAxis->setLabel(map.label);
        yAxis->setTicker(QSharedPointer<CurveTicker>::create());
        yAxis->setRange(-top * strip / std::max(height - strip, 1), top);
    }

    void prepareColorBar()
    {
        const ColorScale scale(map);
        const auto [lowest, highest] = scale.range();
        constexpr int samples = 64;
        QCPColorGradient gradient;
        for (int index = 0; index <= samples; ++index) {
            const double share = static_cast<double>(index) / samples;
            const QColor color = scale.colorOf(scale.isLogarithmic() ? lowest * std::pow(highest / lowest, share)
                                                                     : std::lerp(lowest, highest, share));
            gradient.setColorStopAt(share, map.range() ? color : palette().color(QPalette::AlternateBase));
        }
        m_colorBar->setGradient(gradient);
        m_colorBar->setDataScaleType(scale.isLogarithmic() ? QCPAxis::stLogarithmic : QCPAxis::stLinear);

        if (lowest < highest) {
            m_colorBar->axis()->setTicker(
                QSharedPointer<QCPAxisTicker>(scale.isLogarithmic() ? new WideTicker : new QCPAxisTicker));
            m_colorBar->setDataRange({lowest, highest});
            return;
        }
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        if (map.range())
            ticker->addTick(0, map.isFlat() ? u"flat"_s : QString::number(lowest, 'f', map.decimals));
        m_colorBar->axis()->setTicker(ticker);
        m_colorBar->setDataRange({-1, 1});
    }

    void paintCursor(QPainter& painter) const
    {
        if (dragTo.valid()) {
            const QRectF region = cellLayout().rectOf(dragFrom) | cellLayout().rectOf(dragTo);
            painter.fillRect(region, QColor(255, 255, 255, 90));
            paintSelection(painter, region);
        } else if (selected.valid()) {
            paintSelection(painter, cellLayout().rectOf(selected));
        }
    }

    QCPColorScale* m_colorBar;
    QCPGraph* m_curve;
    Drawing* m_cursor = nullptr;
};

HeatmapView::HeatmapView(QWidget* parent)
    : QWidget(parent)
    , m_plot(new Plot(this))
{
    auto* box = new QVBoxLayout(this);
    box->setContentsMargins(1, 1, 1, 1);
    box->addWidget(m_plot);
    box->setSizeConstraint(QLayout::SetNoConstraint);
    setStrip(false);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
}

void HeatmapView::setHeatmap(Heatmap map)
{
    if (map.grid != m_plot->map.grid) {
        m_plot->selected = {};
        endDrag();
    }
    m_plot->map = std::move(map);
    setAccessibleName(u"Heatmap of "_s + heatmap().title());
    m_plot->redraw();
    update();
}

void HeatmapView::setStrip(bool isStrip)
{
    constexpr int stripHeight = 40;
    m_plot->setHidden(isStrip);
    setMinimumSize(260, isStrip ? stripHeight : 170);
    setMaximumHeight(isStrip ? stripHeight : QWIDGETSIZE_MAX);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
}

bool HeatmapView::isStrip() const
{
    return m_plot->isHidden();
}

void HeatmapView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    if (isStrip()) {
        paintStrip(painter, heatmap(), stripArea(), palette());
        if (selected().valid())
            paintSelection(painter, rectOf(selected()));
    }
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.setPen(palette().color(QPalette::Highlight));
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    }
}

const Heatmap& HeatmapView::heatmap() const
{
    return m_plot->map;
}

void HeatmapView::setSelected(CellId cell)
{
    m_plot->selected = cell;
    m_plot->redraw();
    update();
}

CellId HeatmapView::selected() const
{
    return m_plot->selected;
}

void HeatmapView::setHoverText(std::function<QString(CellId)> describeCell)
{
    m_describeCell = std::move(describeCell);
}

QRectF HeatmapView::rectOf(CellId cell) const
{
    return isStrip() ? StripLayout{heatmap().cells.size(), stripArea()}.rectOf(cell)
                     : m_plot->cellLayout().rectOf(cell);
}

QPicture HeatmapView::picture(QSize size) const
{
    return m_plot->picture(size);
}

CellId HeatmapView::cellAt(QPointF point) const
{
    if (isStrip() && !heatmap().cells.empty())
        return StripLayout{heatmap().cells.size(), stripArea()}.nearestTo(point);
    const CellLayout cells = m_plot->cellLayout();
    return !heatmap().cells.empty() && cells.area.contains(point) ? cells.nearestTo(point) : CellId();
}

void HeatmapView::showHoverText(QPoint point)
{
    const CellId cell = cellAt(point);
    if (cell.valid() && m_describeCell)
        QToolTip::showText(mapToGlobal(point), plainToolTip(m_describeCell(cell)), this, rectOf(cell).toRect());
    else
        QToolTip::hideText();
}

void HeatmapView::endDrag()
{
    m_pressedAt.reset();
    m_plot->dragTo = {};
    m_plot->redraw();
}

void HeatmapView::mousePressEvent(QMouseEvent* event)
{
    const CellId cell = cellAt(event->position());
    if (!cell.valid())
        return;
    if (event->button() == Qt::LeftButton && !isStrip()) {
        m_pressedAt = event->position();
        m_plot->dragFrom = cell;
    }
    emit cellChosen(cell);
}

void HeatmapView::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_pressedAt) {
        if (QToolTip::isVisible())
            showHoverText(event->position().toPoint());
        return;
    }
    // A click that slips over a cell's edge is still a click.
    const bool isDrag = (event->position() - *m_pressedAt).manhattanLength() >= QApplication::startDragDistance();
    const CellId cell = m_plot->cellLayout().nearestTo(event->position());
    m_plot->dragTo = isDrag && cell != m_plot->dragFrom ? cell : CellId();
    m_plot->redraw();
}

void HeatmapView::mouseReleaseEvent(QMouseEvent* /*event*/)
{
    const CellId to = m_plot->dragTo;
    endDrag();
    if (to.valid())
        emit regionChosen(m_plot->dragFrom, to);
}

void HeatmapView::keyPressEvent(QKeyEvent* event)
{
    const Grid& grid = heatmap().grid;
    if (grid.size() == 0)
        return;
    const CellId from = selected().valid() ? selected() : CellId(0);
    if (isStrip() && (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)) {
        const std::size_t index = from.value;
        emit cellChosen(CellId(event->key() == Qt::Key_Left ? std::max<std::size_t>(index, 1) - 1
                                                            : std::min(index + 1, grid.size() - 1)));
        return;
    }
    std::size_t row = grid.rowOf(from);
    std::size_t column = grid.columnOf(from);
    switch (event->key()) {
    case Qt::Key_Left:
        column -= std::min<std::size_t>(column, 1);
        break;
    case Qt::Key_Right:
        ++column;
        break;
    case Qt::Key_Down:
        row -= std::min<std::size_t>(row, 1);
        break;
    case Qt::Key_Up:
        ++row;
        break;
    case Qt::Key_Home:
        column = 0;
        break;
    case Qt::Key_End:
        column = grid.columnCount();
        break;
    case Qt::Key_PageDown:
        row = 0;
        break;
    case Qt::Key_PageUp:
        row = grid.rowCount();
        break;
    default:
        QWidget::keyPressEvent(event);
        return;
    }
    emit cellChosen(grid.cellAt(std::min(row, grid.rowCount() - 1), std::min(column, grid.columnCount() - 1)));
}

void HeatmapView::contextMenuEvent(QContextMenuEvent* event)
{
    emit menuRequested(event->globalPos());
}

bool HeatmapView::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    showHoverText(static_cast<QHelpEvent*>(event)->pos());
    return true;
}

} // namespace pga
