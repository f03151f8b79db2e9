#pragma once

#include "core/explore/inspect/inspection.h"

#include <qcustomplot.h>

namespace pga {

/// A plot of one run against time. The wheel, dragging and the keys move the view, which stays within the run.
/// Subclasses paint what is in view, at a cost that depends on the pixels rather than on the size of the run.
class TimePlot : public QCustomPlot {
public:
    explicit TimePlot(const QString& name);

    /// Null if nothing ran. It must outlive its use here.
    void setRun(const Inspection* run, bool keepsView);
    void setSelected(TensorId tensor);
    /// From the first to the last event that touches the selected tensor.
    std::optional<QCPRange> selectedRange() const;
    QCPRange wholeRange() const;

    /// As the user would: it reports the change.
    void moveTo(QCPRange range);
    void setView(QCPRange range);

    std::function<void(QCPRange)> moved;
    std::function<void(TensorId)> chosen;
    std::function<void(TensorId, QPoint)> menuRequested;

protected:
    const Inspection* run() const { return m_run; }
    TensorId selected() const { return m_selected; }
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

    /// Called before each replot, with a run.
    virtual void prepare() { }
    /// Clipped to the axes' rectangle.
    virtual void drawRun(QPainter& painter) const = 0;
    virtual void drawMargins(QPainter& /*painter*/) const { }
    /// Plain text; empty for no tool tip.
    virtual QString describe(QPoint position) const = 0;
    virtual TensorId tensorAt(QPoint position) const = 0;

    bool event(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    class Canvas;

    struct Drag {
        QPoint from;
        QCPRange range;
        bool hasMoved = false;
    };

    void zoom(double factor, double centre);
    void refresh();

    const Inspection* m_run = nullptr;
    TensorId m_selected;
    std::optional<Drag> m_drag;
};

} // namespace pga
