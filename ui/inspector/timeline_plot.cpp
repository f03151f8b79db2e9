#include "ui/inspector/timeline_plot.h"

#include "ui/inspector/colors.h"
#include "ui/inspector/descriptions.h"
#include "ui/text.h"

namespace pga {
namespace {

// From the top.
constexpr int operatorRow = 0;
constexpr int criticalRow = 1;
constexpr int firstLaneRow = 2;
constexpr int firstMeasuredRow = firstLaneRow + laneCount;

constexpr int rowOf(Lane lane)
{
    return firstLaneRow + static_cast<int>(lane);
}

constexpr Lane laneOf(int row)
{
    return static_cast<Lane>((row - firstLaneRow) % static_cast<int>(laneCount));
}

/// Of what is off the critical path.
constexpr float paleStrength = 0.4F;

QColor colorOf(const Event& event)
{
    return event.isSpill() ? spillColor : colorOf(event.lane);
}

} // namespace

TimelinePlot::TimelinePlot()
    : TimePlot(u"timeline"_s)
{
    yAxis->setVisible(false);
}

void TimelinePlot::setProfile(std::shared_ptr<const DeviceProfile> profile)
{
    m_profile = std::move(profile);
    setLeastLength(m_profile ? m_profile->span : Cycles());
}

void TimelinePlot::setShowsBreakdown(bool shows)
{
    m_showsBreakdown = shows;
    setView(xAxis->range());
}

QRect TimelinePlot::laneRect(Lane lane) const
{
    return rowRect(rowOf(lane));
}

int TimelinePlot::firstRow() const
{
    return run() == nullptr && m_profile ? firstMeasuredRow : 0;
}

int TimelinePlot::rowCount() const
{
    return firstMeasuredRow + (m_profile ? static_cast<int>(laneCount) : 0);
}

QRect TimelinePlot::rowRect(int row) const
{
    const QRect area = axisRect()->rect();
    const auto topOf = [&](int index) {
        return area.top() + area.height() * (index - firstRow()) / (rowCount() - firstRow());
    };
    return {area.left(), topOf(row) + 1, area.width(), topOf(row + 1) - topOf(row) - 2};
}

const Timeline& TimelinePlot::timeline() const
{
    return run()->timeline;
}

int TimelinePlot::digitWidth() const
{
    return QFontMetrics(xAxis->tickLabelFont()).horizontalAdvance(u'0');
}

void TimelinePlot::prepare()
{
    axisRect()->setMinimumMargins(
        {(m_profile ? 15 : 12) * digitWidth(), 2, (m_showsBreakdown ? 26 : 1) * digitWidth(), 2});
}

std::span<const EventId> TimelinePlot::inView(const std::vector<EventId>& events) const
{
    return timeline().around(events, timeAt(axisRect()->left()), timeAt(axisRect()->right() + 1) + Cycles(1));
}

bool TimelinePlot::fit(std::span<const EventId> events) const
{
    return std::ssize(events) * 3 <= axisRect()->width();
}

void TimelinePlot::drawRun(QPainter& painter) const
{
    for (int row = firstMeasuredRow; row < rowCount(); ++row)
        drawMeasuredLane(painter, laneOf(row));
    if (run() == nullptr)
        return;
    for (int row = firstLaneRow; row < firstMeasuredRow; ++row)
        painter.fillRect(rowRect(row), greyOf(palette(), 0.04F));
    drawOperators(painter);
    drawCriticalPath(painter);
    for (int row = firstLaneRow; row < firstMeasuredRow; ++row)
        drawLane(painter, row);
    drawCriticalLinks(painter);
    drawSelection(painter);
    if (const Cycles bound = run()->study.lowerBound().cycles(); bound > Cycles())
        drawMarker(painter, bound, u"lower bound"_s, rowRect(rowOf(Lane::GpSimd)).top());
}

void TimelinePlot::drawOperators(QPainter& painter) const
{
    const QRect row = rowRect(operatorRow);
    for (int x = row.left(); x <= row.right();) {
        const OperatorSpan* span = timeline().operatorSpanAt(timeAt(x));
        if (!span)
            return;
        const QRect box(x, row.top(), std::max(pixelOf(span->until) - x, 1), row.height());
        x += box.width();
        if (!span->modelOperator.valid())
            continue;
        // The golden angle keeps the hues of neighbours apart.
        const auto hue = static_cast<int>(span->modelOperator.value % 360 * 137 % 360);
        painter.fillRect(box, faded(QColor::fromHsv(hue, 130, 190), palette(), paleStrength));
        drawLabel(
            painter, box, [&] { return operatorLabelOf(*run()->module, span->modelOperator); },
            palette().color(QPalette::Text));
    }
}

void TimelinePlot::drawBar(QPainter& painter, int row, Cycles from, Cycles until, std::string_view label,
                           const QColor& fill, const QColor& ink) const
{
    QRect box = boxOf(from, until, rowRect(row).top(), rowRect(row).height());
    box.setWidth(box.width() - (box.width() > 2 ? 1 : 0));
    painter.fillRect(box, fill);
    drawLabel(painter, box, [&] { return std::string(label); }, ink);
}

void TimelinePlot::drawEvent(QPainter& painter, int row, const Event& event, Cycles until, const QColor& fill,
                             const QColor& ink) const
{
    drawBar(painter, row, event.start, until, titleOf(event, *run()->module), fill, ink);
}

void TimelinePlot::stack(QPainter& painter, int row, std::vector<double>& filled, const Coverage& coverage,
                         const QColor& color, const std::vector<double>& limit) const
{
    if (coverage.total() == Cycles())
        return;
    const QRect area = rowRect(row);
    const std::vector<double> shares = sharesOf(coverage);
    for (std::size_t column = 0; column < shares.size(); ++column) {
        const int from = qRound(filled[column] * area.height());
        filled[column] = std::min(filled[column] + shares[column], limit[column]);
        const int to = qRound(filled[column] * area.height());
        if (to > from)
            painter.fillRect(area.left() + static_cast<int>(column), area.bottom() + 1 - to, 1, to - from, color);
    }
}

void TimelinePlot::drawCriticalPath(QPainter& painter) const
{
    if (const auto events = inView(timeline().criticalPath); fit(events)) {
        for (const EventId id : events) {
            const Event& event = timeline().events[id];
            drawEvent(painter, criticalRow, event, event.start + event.critical, colorOf(event), Qt::white);
        }
        return;
    }
    std::vector<double> filled(static_cast<std::size_t>(axisRect()->width()));
    const std::vector<double> full(filled.size(), 1);
    for (int row = firstLaneRow; row < firstMeasuredRow; ++row)
        stack(painter, criticalRow, filled, timeline()[laneOf(row)].critical, colorOf(laneOf(row)), full);
    stack(painter, criticalRow, filled, timeline().criticalSpills, spillColor, full);
}

void TimelinePlot::drawLane(QPainter& painter, int row) const
{
    const LaneTimeline& lane = timeline()[laneOf(row)];
    if (const auto events = inView(lane.events); fit(events)) {
        for (const EventId id : events) {
            const Event& event = timeline().events[id];
            if (event.critical > Cycles())
                drawEvent(painter, row, event, event.end, colorOf(event), Qt::white);
            else
                drawEvent(painter, row, event, event.end, faded(colorOf(event), palette(), paleStrength),
                          palette().color(QPalette::Text));
        }
        return;
    }
    const std::vector<double> busy = sharesOf(lane.busy);
    std::vector<double> filled(busy.size());
    stack(painter, row, filled, lane.spilling, spillColor, busy);
    stack(painter, row, filled, lane.critical, colorOf(laneOf(row)), busy);
    stack(painter, row, filled, lane.busy, faded(colorOf(laneOf(row)), palette(), paleStrength), busy);
}

void TimelinePlot::drawCriticalLinks(QPainter& painter) const
{
    const std::span<const EventId> path = inView(timeline().criticalPath);
    if (std::ssize(path) * 12 > axisRect()->width())
        return;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(greyOf(palette(), 0.7F));
    for (std::size_t index = 1; index < path.size(); ++index) {
        const Event& from = timeline().events[path[index - 1]];
        const Event& to = timeline().events[path[index]];
        if (from.lane != to.lane) {
            painter.drawLine(pixelOf(from.end), rowRect(rowOf(from.lane)).center().y(), pixelOf(to.start),
                             rowRect(rowOf(to.lane)).center().y());
        }
    }
    painter.restore();
}

void TimelinePlot::drawSelection(QPainter& painter) const
{

    // Events that end in a pixel that is already painted are passed over.
    std::array<Cycles, laneCount> paintedUntil;
    paintedUntil.fill(timeAt(axisRect()->left()));
    const Cycles viewEnd = timeAt(axisRect()->right() + 1);
    for (const EventId id : selectedEvents()) {
        const Event& event = timeline().events[id];
        Cycles& painted = paintedUntil[static_cast<std::size_t>(event.lane)];
        if (event.start > viewEnd)
            break;
        if (event.end <= painted)
            continue;
        drawEvent(painter, rowOf(event.lane), event, event.end, selectionColor, Qt::black);
        painted = std::max(event.end, timeAt(pixelOf(event.start) + 1));
    }
    if (!selection().event.valid())
        return;
    const auto boxAround = [&](const Event& event) {
        return boxOf(event.start, event.end, laneRect(event.lane).top(), laneRect(event.lane).height());
    };
    const Event& event = timeline().events[selection().event];
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(palette().color(QPalette::Text), 2));
    painter.drawRect(boxAround(event));
    if (event.waitedFor.valid()) {
        const QRect awaited = boxAround(timeline().events[event.waitedFor]);
        painter.setPen(QPen(palette().color(QPalette::Text), 1, Qt::DashLine));
        painter.drawRect(awaited);
        painter.drawLine(awaited.right(), awaited.center().y(), boxAround(event).left(), boxAround(event).center().y());
    }
}

void TimelinePlot::drawMargins(QPainter& painter) const
{
    painter.setPen(palette().color(QPalette::Text));
    const auto drawName = [&](int row, const QString& name) {
        painter.drawText(QRect(0, rowRect(row).top(), axisRect()->left() - 6, rowRect(row).height()),
                         Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, name);
    };
    for (int row = std::max(firstLaneRow, firstRow()); row < rowCount(); ++row)
        drawName(row, toQString(nameOf(laneOf(row))));
    if (run() == nullptr)
        return;
    drawName(operatorRow, u"Operator"_s);
    drawName(criticalRow, u"Critical path"_s);
    if (m_showsBreakdown)
        drawBreakdown(painter);
    if (!m_profile)
        return;
    painter.setPen(greyOf(palette(), 0.7F));
    painter.drawLine(0, rowRect(firstMeasuredRow).top() - 1, axisRect()->right(), rowRect(firstMeasuredRow).top() - 1);
    for (const auto& [row, side] :
         {std::pair(firstLaneRow, u"simulated"_s), std::pair(firstMeasuredRow, u"measured"_s)}) {
        const QRect lanes = rowRect(row) | rowRect(row + static_cast<int>(laneCount) - 1);
        painter.save();
        painter.translate(2, lanes.bottom());
        painter.rotate(-90);
        painter.drawText(QRect(0, 0, lanes.height(), painter.fontMetrics().height()), Qt::AlignCenter, side);
        painter.restore();
    }
}

void TimelinePlot::drawBreakdown(QPainter& painter) const
{
    const int left = axisRect()->right() + 2 * digitWidth();
    const int barWidth = 10 * digitWidth();
    const auto fillBar = [&](int row, Cycles from, Cycles until, const QColor& color, int fullWidth) {
        const int height = std::min(rowRect(row).height() - 2, 14);
        const int begin = qRound(run()->shareOf(from) * fullWidth);
        painter.fillRect(left + begin, rowRect(row).center().y() + 1 - height / 2,
                         qRound(run()->shareOf(until) * fullWidth) - begin, height, color);
    };
    const auto drawFigures = [&](int row, const QString& busy, const QString& critical) {
        const QRect box(left + barWidth, rowRect(row).top(), 6 * digitWidth(), rowRect(row).height());
        painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, busy);
        painter.drawText(box.translated(7 * digitWidth(), 0), Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                         critical);
    };
    const Cycles total = run()->score.cycles;
    const int pathWidth = 23 * digitWidth();
    Cycles path;
    for (int row = firstLaneRow; row < firstMeasuredRow; ++row) {
        const LaneTimeline& lane = timeline()[laneOf(row)];
        const QColor color = colorOf(laneOf(row));
        fillBar(row, {}, total, greyOf(palette(), 0.08F), barWidth);
        fillBar(row, {}, lane.busy.total(), faded(color, palette(), 0.7F), barWidth);
        fillBar(row, lane.busy.total() - lane.spilling.total(), lane.busy.total(), spillColor, barWidth);
        if (const Cycles bound = run()->study.lowerBound().of(laneOf(row)); bound > Cycles()) {
            const int x = left + qRound(run()->shareOf(bound) * barWidth);
            painter.drawLine(x, rowRect(row).center().y() - 6, x, rowRect(row).center().y() + 7);
        }
        drawFigures(row, percentText(run()->shareOf(lane.busy.total())),
                    percentText(run()->shareOf(lane.critical.total())));
        fillBar(criticalRow, path, path + lane.critical.total(), color, pathWidth);
        path += lane.critical.total();
    }
    fillBar(criticalRow, path, total, spillColor, pathWidth);
    painter.setPen(greyOf(palette(), 0.65F));
    painter.drawText(rowRect(operatorRow).translated(left - axisRect()->left(), 0), Qt::AlignVCenter | Qt::TextDontClip,
                     u"whole run"_s);
    drawFigures(operatorRow, u"busy"_s, u"critical"_s);
}

int TimelinePlot::rowAt(QPoint position) const
{
    const int offset = position.y() - axisRect()->top();
    return offset < 0 || offset >= axisRect()->height()
        ? -1
        : firstRow() + offset * (rowCount() - firstRow()) / axisRect()->height();
}

EventId TimelinePlot::eventAt(QPoint position) const
{
    const Cycles time = timeAt(position.x() + 0.5);
    const int row = rowAt(position);
    if (row < firstLaneRow || row >= firstMeasuredRow)
        return row == criticalRow ? timeline().criticalEventAt(time) : EventId();
    return timeline().eventAt(laneOf(row), time, timeAt(position.x() + 3) - time);
}

QString TimelinePlot::describe(QPoint position) const
{
    const int row = rowAt(position);
    if (row < 0)
        return run() ? u"Simulated time. A cycle is 1 ns."_s : u"Measured time."_s;
    if (row >= firstMeasuredRow)
        return describeMeasured(laneOf(row), timeAt(position.x()));
    if (!axisRect()->rect().contains(position))
        return row < firstLaneRow ? describeCriticalPath(*run()) : describeLane(*run(), laneOf(row));
    if (row == operatorRow) {
        const OperatorSpan* span = timeline().operatorSpanAt(timeAt(position.x()));
        return span ? describeOperator(*run(), run()->operators.rowOf(span->modelOperator)) : QString();
    }
    const EventId id = eventAt(position);
    return id.valid() ? describeEvent(*run(), id) : QString();
}

Selection TimelinePlot::selectionAt(QPoint position) const
{
    const OperatorSpan* span =
        rowAt(position) == operatorRow ? timeline().operatorSpanAt(timeAt(position.x())) : nullptr;
    return span ? Selection::of(*run(), run()->operators.rowOf(span->modelOperator))
                : Selection::of(*run(), eventAt(position));
}

void TimelinePlot::drawMeasuredLane(QPainter& painter, Lane lane) const
{
    const int row = firstMeasuredRow + static_cast<int>(lane);
    const DeviceProfile::Track& track = (*m_profile)[lane];
    const QColor color = faded(colorOf(lane), palette(), 0.7F);
    painter.fillRect(rowRect(row), greyOf(palette(), 0.1F));
    const auto first = std::ranges::lower_bound(track.bars, timeAt(axisRect()->left()), {}, &DeviceProfile::Bar::end);
    const auto last = std::ranges::upper_bound(first, track.bars.end(), timeAt(axisRect()->right() + 1), {},
                                               &DeviceProfile::Bar::start);
    if ((last - first) * 3 > axisRect()->width()) {
        std::vector<double> filled(static_cast<std::size_t>(axisRect()->width()));
        stack(painter, row, filled, track.busy, color, std::vector<double>(filled.size(), 1));
        return;
    }
    for (const DeviceProfile::Bar& bar : std::span(first, last))
        drawBar(painter, row, bar.start, bar.end, bar.opcode, color, Qt::white);
}

QString TimelinePlot::describeMeasured(Lane lane, Cycles time) const
{
    const std::vector<DeviceProfile::Bar>& bars = (*m_profile)[lane].bars;
    const auto bar = std::ranges::lower_bound(bars, time, {}, &DeviceProfile::Bar::end);
    if (bar == bars.end() || bar->start > time)
        return {};
    return u"%1 %2\nMeasured: %3 ns from %4"_s.arg(toQString(bar->opcode), toQString(bar->name),
                                                   grouped((bar->end - bar->start).value), grouped(bar->start.value));
}

} // namespace pga
