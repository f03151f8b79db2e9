#include "ui/inspector/roofline_panel.h"

#include "core/explore/inspect/roofline_points.h"
#include "core/explore/sweep/rates.h"
#include "ui/inspector/colors.h"
#include "ui/inspector/descriptions.h"
#include "ui/inspector/legend.h"
#include "ui/line_label.h"
#include "ui/plot_style.h"

#include <QToolTip>

#include <unordered_set>

namespace pga {
namespace {

/// Powers of ten. The last tick may stand for no traffic at all.
class DecadeTicker final : public QCPAxisTickerLog {
public:
    std::optional<double> onChip;

protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override
    {
        if (onChip && tick > *onChip / 2)
            return tick < *onChip * 2 ? u"no traffic"_s : QString();
        return tick < 1000 ? QString::number(tick) : grouped(qRound64(tick));
    }
};

double decadeBelow(double value)
{
    return std::pow(10, std::floor(std::log10(value)));
}

} // namespace

class RooflinePanel::Plot final : public QCustomPlot {
public:
    explicit Plot(RooflinePanel* panel)
        : QCustomPlot(panel)
        , m_panel(panel)
        , m_intensityTicker(QSharedPointer<DecadeTicker>::create())
    {
        setObjectName(u"roofline"_s);
        setAccessibleName(u"Roofline plot"_s);
        setFocusPolicy(Qt::StrongFocus);
        setMinimumSize(300, 90);
        xAxis->setLabel(u"operations for each byte of HBM traffic"_s);
        yAxis->setLabel(u"TFLOP/s"_s);
        xAxis->setTicker(m_intensityTicker);
        yAxis->setTicker(QSharedPointer<DecadeTicker>::create());
        m_intensityTicker->setTickCount(12);
        for (QCPAxis* axis : {xAxis, yAxis}) {
            axis->setScaleType(QCPAxis::stLogarithmic);
            axis->setSubTicks(false);
            axis->setLabelPadding(0);
            axis->setTickLabelPadding(2);
            axis->setPadding(2);
        }
        axisRect()->setMinimumMargins({4, 4, 12, 2});
        new Drawing(this, u"main"_s, [this](QPainter& painter) { paint(painter); });
        connect(this, &QCustomPlot::beforeReplot, this, [this] { followPalette(*this); });
    }

    const std::vector<RooflinePoint>& points() const { return m_points; }

    void showRun()
    {
        m_points.clear();
        if (const Inspection* run = m_panel->run()) {
            m_points = rooflinePointsOf(*run);
            fitAxes(run->study.target());
        }
        replot(rpQueuedReplot);
    }

    QPointF positionOf(ModelOperatorId id) const
    {
        const auto point = std::ranges::find(m_points, id, &Point::id);
        return point == m_points.end() ? QPointF() : centreOf(*point);
    }

protected:
    bool event(QEvent* event) override
    {
        if (changesLook(*event))
            replot(rpQueuedReplot);
        if (event->type() != QEvent::ToolTip)
            return QCustomPlot::event(event);
        const auto* help = static_cast<QHelpEvent*>(event);
        const ModelOperatorId id = operatorAt(help->pos());
        QToolTip::showText(help->globalPos(),
                           id.valid() ? plainToolTip(describeOperator(*m_panel->run(), id)) : QString(), this);
        return true;
    }

    void mousePressEvent(QMouseEvent* event) override
    {
        if (m_panel->run())
            emit m_panel->chosen(Selection::of(*m_panel->run(), operatorAt(event->pos())));
    }

    void mouseDoubleClickEvent(QMouseEvent* event) override
    {
        if (operatorAt(event->pos()).valid())
            emit m_panel->codeRequested();
    }

    /// The arrows go through the operators, from the costliest on.
    void keyPressEvent(QKeyEvent* event) override
    {
        const int step = (event->key() == Qt::Key_Right ? 1 : 0) - (event->key() == Qt::Key_Left ? 1 : 0);
        if (step == 0 || m_points.empty()) {
            QCustomPlot::keyPressEvent(event);
            return;
        }
        const auto current = std::ranges::find(m_points, m_panel->selection().modelOperator, &Point::id);
        const std::ptrdiff_t next = current == m_points.end() ? 0 : current - m_points.begin() + step;
        const auto index = static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(next, 0, std::ssize(m_points) - 1));
        emit m_panel->chosen(Selection::of(*m_panel->run(), m_points[index].id));
    }

private:
    using Point = RooflinePoint;

    /// In pixels.
    static double radiusOf(const Point& point) { return std::max(2.0, 15 * point.size); }

    void fitAxes(const Target& target)
    {
        const double peak = peakTeraflopsOf(DType::BFloat16, target);
        QCPRange intensities(1, peak * 1000 / hbmRateOf(target));
        QCPRange rates(0.1, peak);
        for (const Point& point : m_points) {
            intensities.expand(std::isinf(point.intensity) ? 1 : point.intensity);
            rates.expand(point.teraflops);
        }
        // What lies further out takes no time worth the room, and is drawn on the edge.
        m_intensityTicker->onChip = decadeBelow(std::min(intensities.upper, 1e5)) * 100;
        xAxis->setRange(std::max(intensities.lower, 0.01) / 2, *m_intensityTicker->onChip * 2.2);
        yAxis->setRange(std::max(rates.lower, 0.001) / 2, rates.upper * 4);
    }

    QPointF pixelOf(double intensity, double teraflops) const
    {
        return {xAxis->coordToPixel(intensity), yAxis->coordToPixel(teraflops)};
    }

    QPointF centreOf(const Point& point) const
    {
        const double onChip = *m_intensityTicker->onChip;
        return pixelOf(std::isinf(point.intensity) ? onChip
                                                   : std::clamp(point.intensity, xAxis->range().lower, onChip / 8),
                       std::max(point.teraflops, yAxis->range().lower * 2));
    }

    /// The nearest, if it is within reach. Of several in one place that is the costliest.
    ModelOperatorId operatorAt(QPointF position) const
    {
        ModelOperatorId nearest;
        double least = qInf();
        for (const Point& point : m_points) {
            const double distance = QLineF(position, centreOf(point)).length();
            if (distance <= radiusOf(point) + 3 && distance < least - 1) {
                least = distance;
                nearest = point.id;
            }
        }
        return nearest;
    }

    void paint(QPainter& painter) const
    {
        if (!m_panel->run())
            return;
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setFont(xAxis->tickLabelFont());
        painter.setClipRect(axisRect()->rect());
        paintCeilings(painter, m_panel->run()->study.target());
        painter.setClipping(false);
        // Models repeat themselves, so most points would only be painted over their like.
        constexpr int spacing = 3;
        std::unordered_set<int> taken;
        painter.setPen(palette().color(QPalette::Base));
        for (const Point& point : m_points) {
            const QPoint centre = centreOf(point).toPoint();
            if (!taken.insert(centre.x() / spacing * height() + centre.y() / spacing).second)
                continue;
            QColor color = colorOf(point.limit);
            color.setAlpha(185);
            painter.setBrush(color);
            painter.drawEllipse(centreOf(point), radiusOf(point), radiusOf(point));
        }
        const auto selected = std::ranges::find(m_points, m_panel->operatorOrCostliest(), &Point::id);
        if (selected != m_points.end())
            paintSelected(painter, *selected);
    }

    void paintCeilings(QPainter& painter, const Target& target) const
    {
        const double bandwidth = hbmRateOf(target) / 1000; // TB/s
        const double peak = peakTeraflopsOf(DType::BFloat16, target);
        const QPen roof(greyOf(palette(), 0.7F), 1.5);
        painter.setPen(roof);
        const double leftmost = xAxis->range().lower;
        painter.drawLine(pixelOf(leftmost, leftmost * bandwidth), pixelOf(peak / bandwidth, peak));
        const QString slope = u"HBM, %1 GB/s"_s.arg(hbmRateOf(target));
        painter.drawText(pixelOf(5, 5 * bandwidth) - QPointF(painter.fontMetrics().horizontalAdvance(slope) + 2, 4),
                         slope);
        for (const auto& [name, rate] : ceilingsOf(target)) {
            painter.setPen(rate == peak ? roof : QPen(roof.color(), 1, Qt::DashLine));
            painter.drawLine(pixelOf(rate / bandwidth, rate), pixelOf(xAxis->range().upper, rate));
            const QString label = u"%1, %2"_s.arg(toQString(name), QString::number(rate, 'g', 3));
            const QPointF end = pixelOf(*m_intensityTicker->onChip / 1.6, rate);
            painter.drawText(end - QPointF(painter.fontMetrics().horizontalAdvance(label), 3), label);
        }
    }

    void paintSelected(QPainter& painter, const Point& point) const
    {
        const QPointF centre = centreOf(point);
        painter.setBrush(Qt::NoBrush);
        painter.setPen(QPen(selectionColor, 3));
        painter.drawEllipse(centre, radiusOf(point) + 2, radiusOf(point) + 2);
        const QString name = painter.fontMetrics().elidedText(toQString(m_panel->run()->nameOf(point.id)).simplified(),
                                                              Qt::ElideLeft, 260);
        QRectF tag(0, 0, painter.fontMetrics().horizontalAdvance(name) + 8, painter.fontMetrics().height() + 2);
        tag.moveCenter(centre + QPointF(0, radiusOf(point) + 4 + tag.height() / 2));
        tag.moveLeft(std::max<double>(std::min(tag.left(), width() - tag.width()), axisRect()->left()));
        painter.fillRect(tag, selectionColor);
        painter.setPen(Qt::black);
        painter.drawText(tag, Qt::AlignCenter, name);
    }

    RooflinePanel* m_panel;
    QSharedPointer<DecadeTicker> m_intensityTicker;
    std::vector<Point> m_points; // The costliest first, so that small ones lie on top.
};

RooflinePanel::RooflinePanel(QWidget* parent)
    : InspectorPanel(Updates::WhenShown, parent)
    , m_plot(new Plot(this))
    , m_rates(new LineLabel(u"rates"_s, this))
    , m_legend(newLegend({}, this))
{
    m_legend->setToolTip(
        plainToolTip(u"The colour is what limits an operator, and the area is its time. A multiply-accumulate "
                     "is two operations. An operator with none counts the elements that it goes through."_s));
    layOut({m_rates}, m_plot, m_legend);
}

QPointF RooflinePanel::positionOf(ModelOperatorId id) const
{
    return m_plot->positionOf(id);
}

void RooflinePanel::showInspection()
{
    m_plot->showRun();
    m_rates->setLine(run() ? toQString(Rates(run()->study.overview(), run()->study.target(), run()->score).text())
                           : QString());
    m_legend->setText(causesLegendHtml(m_plot->points(), &RooflinePoint::limit));
    showContentIfRun();
}

void RooflinePanel::showSelection()
{
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

} // namespace pga
