#pragma once

#include "ui/text.h"

#include <functional>

#include <qcustomplot.h>

namespace pga {

/// Draws whatever it is given on one of a plot's layers.
class Drawing final : public QCPLayerable {
public:
    Drawing(QCustomPlot* plot, const QString& layerName, std::function<void(QPainter&)> paint)
        : QCPLayerable(plot, layerName)
        , m_paint(std::move(paint))
    {
    }

protected:
    void applyDefaultAntialiasingHint(QCPPainter* /*painter*/) const override { }
    void draw(QCPPainter* painter) override { m_paint(*painter); }

private:
    std::function<void(QPainter&)> m_paint;
};

inline void followPalette(QCPAxis& axis, const QWidget& widget)
{
    const QColor text = widget.palette().color(QPalette::Text);
    QColor faint = text;
    faint.setAlpha(110);
    axis.setBasePen(faint);
    axis.setTickPen(faint);
    axis.setSubTickPen(faint);
    faint.setAlpha(35);
    axis.grid()->setPen(faint);
    axis.grid()->setZeroLinePen(Qt::NoPen);
    axis.setLabelColor(text);
    axis.setTickLabelColor(text);
    axis.setLabelFont(widget.font());
    QFont small = widget.font();
    small.setPointSizeF(QFontInfo(small).pointSizeF() * 0.9);
    axis.setTickLabelFont(small);
}

/// Gives a plot the colours, font and pixel density of the widgets around it. Call it again when those change.
inline void followPalette(QCustomPlot& plot)
{
    plot.setLocale(QLocale::c());
    plot.setBufferDevicePixelRatio(plot.devicePixelRatioF());
    plot.setBackground(plot.palette().base());
    for (const QCPAxisRect* rect : plot.axisRects()) {
        for (QCPAxis* axis : rect->axes())
            followPalette(*axis, plot);
    }
}

/// Whether an event that a plot receives calls for followPalette.
inline bool changesLook(const QEvent& event)
{
    return event.type() == QEvent::PaletteChange || event.type() == QEvent::FontChange || event.type() == QEvent::Show
        || event.type() == QEvent::ScreenChangeInternal;
}

/// For an axis in cycles. Its labels have all their digits, since the ticks of a close view differ only in the last.
class TimeTicker final : public QCPAxisTicker {
protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override
    {
        for (const auto& [length, unit] :
             {std::pair(1e9, u" s"_s), std::pair(1e6, u" ms"_s), std::pair(1e3, u" µs"_s)}) {
            if (tick >= length)
                return QString::number(std::round(tick) / length, 'g', 13) + unit;
        }
        return tick == 0 ? u"0"_s : QString::number(tick) + u" ns"_s;
    }
};

} // namespace pga
