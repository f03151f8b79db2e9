#include "ui/inspector/time_plot.h"

#include "ui/inspector/colors.h"
#include "ui/plot_style.h"
#include "ui/text.h"

#include <QToolTip>

namespace pga {
namespace {

constexpr double narrowestView = 20; // Cycles.

} // namespace

TimePlot::TimePlot(const QString& name)
{
    setObjectName(name);
    setAccessibleName(name);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(300, 90);
    axisRect()->setMinimumMargins({4, 2, 8, 2});
    xAxis->setTicker(QSharedPointer<TimeTicker>::create());
    xAxis->setTickLength(0, 3);
    xAxis->setSubTicks(false);
    xAxis->setTickLabelPadding(1);
    xAxis->setPadding(1);
    xAxis->ticker()->setTickStepStrategy(QCPAxisTicker::tssReadability);
    yAxis->setSubTicks(false);
    yAxis->grid()->setVisible(false);
    new Drawing(this, u"main"_s, [this](QPainter& painter) { paint(painter); });
    connect(this, &QCustomPlot::beforeReplot, this, [this] {
        followPalette(*this);

        xAxis->ticker()->setTickCount(std::clamp(axisRect()->width() / 110, 2, 12));
        if (hasContent())
            prepare();
    });
}

void TimePlot::paint(QPainter& painter) const
{
    const QRect area = axisRect()->rect();
    if (!hasContent() || area.isEmpty())
        return;
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setFont(xAxis->tickLabelFont());
    drawMargins(painter);
    painter.setClipRect(area);
    drawRun(painter);
    if (!m_marked)
        return;
    const auto [from, until] = std::minmax(m_marked->first, m_marked->second);
    const QRect band = boxOf(from, until, area.top(), area.height());
    QColor color = palette().color(QPalette::Highlight);
    painter.setPen(color);
    color.setAlpha(50);
    painter.setBrush(color);
    painter.drawRect(band);
}

void TimePlot::setRun(const Inspection* run, bool keepsView)
{
    const bool wasZoomed = keepsView && m_run != nullptr && xAxis->range() != wholeRange();
    m_run = run;
    m_marked.reset();
    setView(wasZoomed ? xAxis->range() : wholeRange());
}

void TimePlot::setSelection(const Selection& selection)
{
    m_selection = selection;
    const QCPRange view = xAxis->range();
    if (m_run != nullptr && selection.event.valid()) {
        if (const auto start = static_cast<double>(m_run->timeline.events[selection.event].start.value);
            start > view.upper || static_cast<double>(m_run->timeline.events[selection.event].end.value) < view.lower)
            moveTo(view + (start - view.center()));
    } else if (const auto range = selectedRange(); range && (range->upper < view.lower || range->lower > view.upper)) {
        moveTo(view + (range->lower - view.lower - view.size() / 10));
    }
    refresh();
}

void TimePlot::setLeastLength(Cycles length)
{
    m_leastLength = length;
    setView(wholeRange());
}

void TimePlot::clearMarkedRange()
{
    m_marked.reset();
    refresh();
}

std::span<const EventId> TimePlot::selectedEvents() const
{
    if (m_run != nullptr && m_selection.isOfOperator)
        return m_run->operators.eventsOf[m_selection.modelOperator];
    return m_run != nullptr && m_selection.tensor.valid() ? m_run->eventsOf[m_selection.tensor]
                                                          : std::span<const EventId>();
}

std::optional<QCPRange> TimePlot::selectedRange() const
{
    const auto rangeOf = [](Cycles from, Cycles until) {
        return QCPRange(static_cast<double>(from.value), static_cast<double>(until.value));
    };
    if (m_run != nullptr && m_selection.event.valid()) {
        const Event& event = m_run->timeline.events[m_selection.event];
        const Cycles around = std::max((event.available - event.start) * 4, Cycles(1000));
        return rangeOf(event.start - around, event.end + around);
    }
    const std::span<const EventId> events = selectedEvents();
    if (events.empty())
        return std::nullopt;
    return rangeOf(m_run->timeline.events[events.front()].start, m_run->timeline.events[events.back()].end);
}

QCPRange TimePlot::wholeRange() const
{
    const Cycles length = std::max(m_run ? m_run->score.cycles : Cycles(), m_leastLength);
    return {0, std::max(static_cast<double>(length.value), narrowestView)};
}

void TimePlot::moveTo(QCPRange range)
{
    setView(range);
    moved(xAxis->range());
}

void TimePlot::setView(QCPRange range)
{
    if (range.size() < narrowestView)
        range = {range.center() - narrowestView / 2, range.center() + narrowestView / 2};
    xAxis->setRange(range.bounded(0, wholeRange().upper));
    refresh();
}

void TimePlot::zoom(double factor, double centre)
{
    factor = std::max(factor, narrowestView / xAxis->range().size());
    moveTo((xAxis->range() - centre) * factor + centre);
}

void TimePlot::refresh()
{
    if (isVisible())
        replot(rpQueuedReplot);
}

int TimePlot::pixelOf(Cycles time) const
{
    return static_cast<int>(std::clamp(std::floor(xAxis->coordToPixel(static_cast<double>(time.value))),
                                       axisRect()->left() - 2.0, axisRect()->right() + 3.0));
}

QRect TimePlot::boxOf(Cycles from, Cycles until, int top, int height) const
{
    const int left = pixelOf(from);
    return {left, top, std::max(pixelOf(until) - left, 1), height};
}

std::vector<double> TimePlot::sharesOf(const Coverage& coverage) const
{
    std::vector<double> shares;
    for (int x = axisRect()->left(); x <= axisRect()->right(); ++x) {
        const Cycles from = timeAt(x);
        const Cycles until = std::max(timeAt(x + 1), from + Cycles(1));
        shares.push_back(ratio(coverage.within(from, until), until - from));
    }
    return shares;
}

void TimePlot::drawLabel(QPainter& painter, const QRect& box, const std::function<std::string()>& text,
                         const QColor& color) const
{
    const QFontMetrics metrics = painter.fontMetrics();
    const QRect room = box.intersected(axisRect()->rect()).adjusted(3, 0, -2, 0);
    if (room.width() < 2 * metrics.height() || room.height() < metrics.ascent())
        return;
    const QString label = toQString(text()).simplified();
    const bool hasTellingEnd = label.contains(u'/') || (!label.isEmpty() && label.back().isDigit());
    painter.setPen(color);
    painter.drawText(room, Qt::AlignVCenter,
                     metrics.elidedText(label, hasTellingEnd ? Qt::ElideLeft : Qt::ElideRight, room.width()));
}

void TimePlot::drawMarker(QPainter& painter, Cycles time, const QString& tag, int top) const
{
    const QRect area = axisRect()->rect();
    const int x = pixelOf(time);
    if (x < area.left() || x > area.right() + 1)
        return;
    const QColor ink = palette().color(QPalette::Text);
    painter.setPen(QPen(ink, 1, Qt::DashLine));
    painter.drawLine(x, top, x, area.bottom());
    QRect box(x, top, painter.fontMetrics().horizontalAdvance(tag) + 8, painter.fontMetrics().height());
    if (box.right() > area.right())
        box.moveRight(x);
    painter.fillRect(box, ink);
    painter.setPen(palette().color(QPalette::Base));
    painter.drawText(box, Qt::AlignCenter, tag);
}

bool TimePlot::event(QEvent* event)
{
    if (changesLook(*event))
        replot(rpQueuedReplot);
    if (event->type() != QEvent::ToolTip)
        return QCustomPlot::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString text = hasContent() ? describe(help->pos()) : QString();
    QToolTip::showText(help->globalPos(), text.isEmpty() ? text : plainToolTip(text), this);
    return true;
}

void TimePlot::wheelEvent(QWheelEvent* event)
{
    const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    if (std::abs(notches.x()) > std::abs(notches.y()) || event->modifiers().testFlag(Qt::ShiftModifier))
        moveTo(xAxis->range() - (notches.x() + notches.y()) * xAxis->range().size() / 10);
    else
        zoom(std::pow(0.7, notches.y()), xAxis->pixelToCoord(event->position().x()));
}

void TimePlot::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton)
        m_drag = Drag{event->pos(), xAxis->range(),
                      marked && (m_marksRanges || event->modifiers().testFlag(Qt::ShiftModifier))};
}

void TimePlot::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_drag)
        return;
    const int pixels = event->pos().x() - m_drag->from.x();
    m_drag->hasMoved = m_drag->hasMoved || std::abs(pixels) > 3;
    if (m_drag->hasMoved && m_drag->marks) {
        const auto timeWithin = [&](int x) {
            return std::max(timeAt(std::clamp(x, axisRect()->left(), axisRect()->right() + 1)), Cycles());
        };
        m_marked = {timeWithin(m_drag->from.x()), timeWithin(event->pos().x())};
        refresh();
    } else if (m_drag->hasMoved) {
        setCursor(Qt::ClosedHandCursor);
        moveTo(m_drag->range - pixels * m_drag->range.size() / axisRect()->width());
    }
}

void TimePlot::mouseReleaseEvent(QMouseEvent* event)
{
    unsetCursor();
    const std::optional<Drag> drag = std::exchange(m_drag, {});
    if (m_run == nullptr || !drag)
        return;
    if (drag->hasMoved && drag->marks && m_marked)
        marked(std::min(m_marked->first, m_marked->second), std::max(m_marked->first, m_marked->second));
    else if (!drag->hasMoved && axisRect()->rect().contains(event->pos()))
        chosen(selectionAt(event->pos()));
}

void TimePlot::mouseDoubleClickEvent(QMouseEvent* event)
{
    zoom(0.25, xAxis->pixelToCoord(event->position().x()));
}

void TimePlot::keyPressEvent(QKeyEvent* event)
{
    const QCPRange view = xAxis->range();
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        zoom(0.5, view.center());
        break;
    case Qt::Key_Minus:
        zoom(2, view.center());
        break;
    case Qt::Key_Left:
        moveTo(view - view.size() / 5);
        break;
    case Qt::Key_Right:
        moveTo(view + view.size() / 5);
        break;
    case Qt::Key_Home:
        moveTo(wholeRange());
        break;
    case Qt::Key_Escape:
        chosen({});
        break;
    default:
        QCustomPlot::keyPressEvent(event);
    }
}

void TimePlot::contextMenuEvent(QContextMenuEvent* event)
{
    if (m_run != nullptr && event->reason() == QContextMenuEvent::Mouse && axisRect()->rect().contains(event->pos()))
        chosen(selectionAt(event->pos()));
    event->ignore(); // The panel has the menu.
}

} // namespace pga
