#include "ui/scatter_view.h"

#include "ui/plot_style.h"
#include "ui/text.h"

#include <QToolTip>
#include <QVBoxLayout>

#include <algorithm>

namespace pga {
namespace {

QPointF placeOf(const Score& score, const Grid& grid)
{
    const TradeOff figures(grid);
    return {static_cast<double>(figures.timeOf(score).value), figures.gainOf(score)};
}

void addPoint(QCPGraph& graph, const Score& score, const Grid& grid)
{
    if (score.feasible())
        graph.addData(placeOf(score, grid).x(), placeOf(score, grid).y());
}

/// Leaves room around the points, also where they are all one.
void pad(QCPAxis& axis, double share)
{
    const QCPRange range = axis.range();
    const double room = std::max(range.size() * share, range.upper * 0.005);
    axis.setRange(range.lower - room, range.upper + room);
}

} // namespace

class ScatterView::Plot final : public QCustomPlot {
public:
    explicit Plot(QWidget* parent)
        : QCustomPlot(parent)
        , cells(addSeries(u"cell"_s, {QCPScatterStyle::ssDisc, QColor(130, 140, 155), 6}))
        , front(addSeries(u"Pareto front"_s, {QCPScatterStyle::ssDisc, QColor(0x21918c), 9}))
        , baseline(addSeries(u"baseline"_s, {QCPScatterStyle::ssSquare, QColor(0x8f6bb3), QColor(0x8f6bb3), 8}))
        , stock(addSeries(u"stock"_s, {QCPScatterStyle::ssDiamond, QColor(0x3d7fd0), QColor(0x3d7fd0), 11}))
        , winner(addSeries(u"winner"_s, {QCPScatterStyle::ssCircle, QColor(Qt::black), QColor(0xfde725), 9}))
        , selected(addSeries(u"selected"_s, {QCPScatterStyle::ssCircle, QPen(QColor(0xe8401c), 2), Qt::NoBrush, 16}))
    {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setFocusPolicy(Qt::NoFocus);

        xAxis->setTicker(QSharedPointer<TimeTicker>::create());

        front->setLineStyle(QCPGraph::lsStepLeft);
        front->setPen(QPen(QColor(0x21918c), 1.5));

        // The legend is beside the points, where it hides none. An empty row takes the height that it does not need.
        auto* side = new QCPLayoutGrid;
        plotLayout()->addElement(0, 1, side);
        side->addElement(0, 0, legend);
        side->addElement(1, 0, new QCPLayoutElement(this));
        side->setRowStretchFactor(0, 0.001);
        plotLayout()->setColumnStretchFactor(1, 0.001);
        legend->setVisible(true);
        legend->setBorderPen(Qt::NoPen);
        legend->setBrush(Qt::NoBrush);
        legend->setRowSpacing(0);
        connect(this, &QCustomPlot::beforeReplot, this, [this] {
            followPalette(*this);
            legend->setFont(font());
            legend->setTextColor(palette().color(QPalette::Text));
        });
    }

    QCPGraph* cells;
    QCPGraph* front;
    QCPGraph* baseline;
    QCPGraph* stock;
    QCPGraph* winner;
    QCPGraph* selected;

protected:
    bool event(QEvent* event) override
    {
        if (changesLook(*event))
            replot(rpQueuedReplot);
        return QCustomPlot::event(event);
    }

private:
    QCPGraph* addSeries(const QString& name, const QCPScatterStyle& style)
    {
        QCPGraph* series = addGraph();
        series->setName(name);
        series->setLineStyle(QCPGraph::lsNone);
        series->setScatterStyle(style);
        series->setAdaptiveSampling(false);
        return series;
    }
};

ScatterView::ScatterView(QWidget* parent)
    : QWidget(parent)
    , m_plot(new Plot(this))
{
    auto* box = new QVBoxLayout(this);
    box->setContentsMargins({});
    box->addWidget(m_plot);
    setMinimumSize(240, 120);
}

void ScatterView::setSweep(const SweepResult& result)
{
    if (result == m_result)
        return;
    m_result = result;
    const bool isOfThroughput = TradeOff(result.grid).isOfThroughput;
    m_plot->xAxis->setLabel(isOfThroughput ? u"latency (lower is better)"_s
                                           : u"time without the launch (lower is better)"_s);
    m_plot->yAxis->setLabel(isOfThroughput ? u"items/s a chip"_s : u"memeff"_s);
    for (int index = 0; index < m_plot->graphCount(); ++index)
        m_plot->graph(index)->data()->clear();
    for (const std::optional<Cell>& cell : result.cells) {
        if (cell)
            addPoint(*m_plot->cells, cell->score, m_result.grid);
    }
    for (const CellId cell : paretoFrontOf(result))
        addPoint(*m_plot->front, result.cells[cell]->score, m_result.grid);
    if (result.baseline)
        addPoint(*m_plot->baseline, *result.baseline, m_result.grid);
    if (result.stock)
        addPoint(*m_plot->stock, result.stock->score, m_result.grid);
    if (const CellId winner = winnerOf(result); winner.valid())
        addPoint(*m_plot->winner, result.cells[winner]->score, m_result.grid);

    // Rescaling keeps the old size of a range that has only one value.
    m_plot->xAxis->setRange(0, 10);
    m_plot->yAxis->setRange(0, 0.01);
    m_plot->rescaleAxes();
    pad(*m_plot->xAxis, 0.04);
    pad(*m_plot->yAxis, 0.12);
    setSelected({});
}

void ScatterView::setSelected(CellId cell)
{
    m_selected = cell;
    m_plot->selected->data()->clear();
    if (cell.valid() && m_result.cells[cell])
        addPoint(*m_plot->selected, m_result.cells[cell]->score, m_result.grid);
    if (isVisible())
        m_plot->replot(QCustomPlot::rpQueuedReplot);
}

CellId ScatterView::selected() const
{
    return m_selected;
}

void ScatterView::setHoverText(std::function<QString(CellId)> describeCell)
{
    m_describeCell = std::move(describeCell);
}

QPointF ScatterView::positionOf(CellId cell) const
{
    const QPointF place = placeOf(m_result.cells[cell]->score, m_result.grid);
    return m_plot->cells->coordsToPixels(place.x(), place.y());
}

std::vector<CellId> ScatterView::cellsNear(QPointF position) const
{
    std::vector<CellId> nearest;
    double reach = 10;
    for (const CellId cell : m_result.grid.cells()) {
        if (!m_result.cells[cell] || !m_result.cells[cell]->score.feasible())
            continue;
        const double distance = QLineF(position, positionOf(cell)).length();
        if (distance < reach)
            nearest.clear();
        if (distance <= reach)
            nearest.push_back(cell);
        reach = std::min(reach, distance);
    }
    return nearest;
}

void ScatterView::mousePressEvent(QMouseEvent* event)
{
    const std::vector<CellId> cells = cellsNear(event->position());
    if (cells.empty())
        return;
    // Clicking again steps through the cells that share the point.
    const auto next = std::ranges::upper_bound(cells, m_selected);
    const bool stepsOn = std::ranges::binary_search(cells, m_selected) && next != cells.end();
    emit cellChosen(stepsOn ? *next : cells.front());
}

bool ScatterView::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::vector<CellId> cells = cellsNear(help->pos());
    if (cells.empty() || !m_describeCell) {
        QToolTip::hideText();
        return true;
    }
    QString text = m_describeCell(cells.front());
    if (cells.size() > 1)
        text += u"\n%1 cells share this point; click to step through them."_s.arg(cells.size());
    QToolTip::showText(help->globalPos(), plainToolTip(text), this);
    return true;
}

} // namespace pga
