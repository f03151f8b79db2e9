#include "ui/heatmap/heatmap_view.h"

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

} // namespace

class HeatmapView::Plot final : public QCustomPlot {
public:
    explicit Plot(QWidget* parent)
        : QCustomPlot(parent)
        , m_colorBar(new QCPColorScale(this))
    {
        // The view around the plot takes all input.
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setFocusPolicy(Qt::NoFocus);
        xAxis->setLabel(u"threshold (duplication factor)"_s);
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

    CellLayout cellLayout() const { return {map.grid, axisRect()->rect()}; }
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

        QStringList thresholds;
        for (const Threshold threshold : map.grid.thresholds)
            thresholds << thresholdText(threshold);
        QStringList levels;
        for (const Bytes level : map.grid.levels)
            levels << QString::number(level.value);
        const QFontMetrics metrics(xAxis->tickLabelFont());
        const int line = metrics.height();
        yAxis->setLabel(room.height() > 16 * line ? u"level (bytes per partition)"_s : u"level"_s);
        labelAxis(*xAxis, thresholds, room.width() - 7 * line, metrics.horizontalAdvance(u"0.00 "_s));
        labelAxis(*yAxis, levels, room.height() - 4 * line, line);
        prepareColorBar();
    }

    void prepareColorBar()
    {
        const ColorScale scale(map);
        const auto [lowest, highest] = scale.range();
        constexpr int samples = 64;
        QCPColorGradient gradient;
        for (int index = 0; index <= samples; ++index) {
            const double share = static_cast<double>(index) / samples;
            const QColor color = scale.colorOf(std::lerp(lowest, highest, share));
            gradient.setColorStopAt(share, map.range() ? color : palette().color(QPalette::AlternateBase));
        }
        m_colorBar->setGradient(gradient);

        if (lowest < highest) {
            m_colorBar->axis()->setTicker(QSharedPointer<QCPAxisTicker>::create());
            m_colorBar->setDataRange({lowest, highest});
            return;
        }
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        if (map.range())
            ticker->addTick(0, QString::number(lowest, 'f', map.decimals));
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
    Drawing* m_cursor = nullptr;
};

HeatmapView::HeatmapView(QWidget* parent)
    : QWidget(parent)
    , m_plot(new Plot(this))
{
    auto* box = new QVBoxLayout(this);
    box->setContentsMargins({});
    box->addWidget(m_plot);
    setMinimumSize(260, 170);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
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
}

const Heatmap& HeatmapView::heatmap() const
{
    return m_plot->map;
}

void HeatmapView::setSelected(CellId cell)
{
    m_plot->selected = cell;
    m_plot->redraw();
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
    return m_plot->cellLayout().rectOf(cell);
}

QPicture HeatmapView::picture(QSize size) const
{
    return m_plot->picture(size);
}

CellId HeatmapView::cellAt(QPointF point) const
{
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
    if (event->button() == Qt::LeftButton) {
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
    std::size_t level = grid.levelIndexOf(from);
    std::size_t threshold = grid.thresholdIndexOf(from);
    switch (event->key()) {
    case Qt::Key_Left:
        threshold -= std::min<std::size_t>(threshold, 1);
        break;
    case Qt::Key_Right:
        ++threshold;
        break;
    case Qt::Key_Down:
        level -= std::min<std::size_t>(level, 1);
        break;
    case Qt::Key_Up:
        ++level;
        break;
    case Qt::Key_Home:
        threshold = 0;
        break;
    case Qt::Key_End:
        threshold = grid.thresholds.size();
        break;
    case Qt::Key_PageDown:
        level = 0;
        break;
    case Qt::Key_PageUp:
        level = grid.levels.size();
        break;
    default:
        QWidget::keyPressEvent(event);
        return;
    }
    emit cellChosen(
        grid.cellAt(std::min(level, grid.levels.size() - 1), std::min(threshold, grid.thresholds.size() - 1)));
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
