#pragma once

#include "core/explore/measured/device_profile.h"
#include "ui/inspector/time_plot.h"

namespace pga {

/// Close up it draws each event. From further away each column of pixels is a bar that shows how busy the lane is.
class TimelinePlot final : public TimePlot {
public:
    TimelinePlot();

    /// Adds the lanes of a device under those of the run. Null takes them away.
    void setProfile(std::shared_ptr<const DeviceProfile> profile);
    /// Whether the right margin sums up each lane.
    void setShowsBreakdown(bool shows);
    QRect laneRect(Lane lane) const;

private:
    /// Without a run, only the measured rows are there.
    int firstRow() const;
    int rowCount() const;
    QRect rowRect(int row) const;
    const Timeline& timeline() const;
    int digitWidth() const;
    void prepare() override;
    std::span<const EventId> inView(const std::vector<EventId>& events) const;
    /// Whether there is room to tell these events apart.
    bool fit(std::span<const EventId> events) const;
    void drawRun(QPainter& painter) const override;
    void drawOperators(QPainter& painter) const;
    void drawBar(QPainter& painter, int row, Cycles from, Cycles until, std::string_view label, const QColor& fill,
                 const QColor& ink) const;
    void drawEvent(QPainter& painter, int row, const Event& event, Cycles until, const QColor& fill,
                   const QColor& ink) const;
    /// Puts a bar on top of each column's `filled`, as far as its `limit`.
    void stack(QPainter& painter, int row, std::vector<double>& filled, const Coverage& coverage, const QColor& color,
               const std::vector<double>& limit) const;
    void drawCriticalPath(QPainter& painter) const;
    void drawLane(QPainter& painter, int row) const;
    /// Lines from each event on the critical path to the next, where that is on another lane.
    void drawCriticalLinks(QPainter& painter) const;
    void drawSelection(QPainter& painter) const;
    void drawMargins(QPainter& painter) const override;
    /// In the right margin, for the whole run: each lane's busy time, with a tick at its lower bound, and its part
    /// of the critical path.
    void drawBreakdown(QPainter& painter) const;
    /// -1 outside the rows.
    int rowAt(QPoint position) const;
    EventId eventAt(QPoint position) const;
    QString describe(QPoint position) const override;
    Selection selectionAt(QPoint position) const override;
    void drawMeasuredLane(QPainter& painter, Lane lane) const;
    QString describeMeasured(Lane lane, Cycles time) const;

    std::shared_ptr<const DeviceProfile> m_profile;
    bool m_showsBreakdown = true;
};

} // namespace pga
