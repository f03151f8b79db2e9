#pragma once

#include "core/explore/inspect/inspection.h"
#include "ui/inspector/selection.h"

#include <qcustomplot.h>

namespace pga {

/// A plot of one run against time. The wheel, dragging and the keys move the view, which stays within the run.
/// Subclasses paint what is in view, at a cost that depends on the pixels rather than on the size of the run.
class TimePlot : public QCustomPlot {
public:
    explicit TimePlot(const QString& name);

    /// Null if nothing ran. It must outlive its use here.
    void setRun(const Inspection* run, bool keepsView);
    void setSelection(const Selection& selection);
    /// The view may go this far, even if the run is shorter.
    void setLeastLength(Cycles length);
    /// Makes dragging mark a range rather than pan. Shift does so too.
    void setMarksRanges(bool marks) { m_marksRanges = marks; }
    void clearMarkedRange();
    /// The selected event with its surroundings, or else from the first to the last of the selection's events.
    std::optional<QCPRange> selectedRange() const;
    QCPRange wholeRange() const;

    /// As the user would: it reports the change.
    void moveTo(QCPRange range);
    void setView(QCPRange range);

    std::function<void(QCPRange)> moved;
    std::function<void(const Selection&)> chosen;
    std::function<void(Cycles, Cycles)> marked;

protected:
    const Inspection* run() const { return m_run; }
    const Selection& selection() const { return m_selection; }
    /// Those of the selected operator or tensor, in order of start.
    std::span<const EventId> selectedEvents() const;
    Cycles timeAt(double x) const { return Cycles(static_cast<std::int64_t>(std::floor(xAxis->pixelToCoord(x)))); }
    /// Clamped to just outside the plot, since a deep zoom would overflow an int.
    int pixelOf(Cycles time) const;
    /// At least one pixel wide.
    QRect boxOf(Cycles from, Cycles until, int top, int height) const;
    /// For each column of pixels, how much of its time is covered, from 0 to 1.
    std::vector<double> sharesOf(const Coverage& coverage) const;
    /// Elided, and left out if the box is too small.
    void drawLabel(QPainter& painter, const QRect& box, const std::function<std::string()>& text,
                   const QColor& color) const;
    /// A dashed line across the plot, with a tag at its top.
    void drawMarker(QPainter& painter, Cycles time, const QString& tag, int top) const;

    /// Called before each replot, if there is a run or a least length.
    virtual void prepare() { }
    /// Clipped to the axes' rectangle.
    virtual void drawRun(QPainter& painter) const = 0;
    virtual void drawMargins(QPainter& /*painter*/) const { }
    /// Plain text; empty for no tool tip.
    virtual QString describe(QPoint position) const = 0;
    virtual Selection selectionAt(QPoint position) const = 0;

    bool event(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    struct Drag {
        QPoint from;
        QCPRange range;
        bool marks = false;
        bool hasMoved = false;
    };

    bool hasContent() const { return m_run != nullptr || m_leastLength > Cycles(); }
    void paint(QPainter& painter) const;
    void zoom(double factor, double centre);
    void refresh();

    const Inspection* m_run = nullptr;
    Selection m_selection;
    Cycles m_leastLength;
    bool m_marksRanges = false;
    std::optional<std::pair<Cycles, Cycles>> m_marked;
    std::optional<Drag> m_drag;
};

} // namespace pga
