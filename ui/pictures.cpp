#include "ui/pictures.h"

#include <QGraphicsView>
#include <qcustomplot.h>

namespace pga {

void markAsPlot(QWidget& widget)
{
    widget.setProperty("isPlot", true);
}

QWidget* plotIn(const QWidget& area)
{
    for (QWidget* widget : area.findChildren<QWidget*>()) {
        if (widget->isVisibleTo(&area)
            && (qobject_cast<QCustomPlot*>(widget) != nullptr || qobject_cast<QGraphicsView*>(widget) != nullptr
                || widget->property("isPlot").toBool()))
            return widget;
    }
    return nullptr;
}

QImage pictureOf(QWidget& plot, const QString& title)
{
    constexpr int density = 2;
    const int titleHeight = plot.fontMetrics().height() + 8;
    QImage picture((plot.size() + QSize(0, titleHeight)) * density, QImage::Format_RGB32);
    picture.setDevicePixelRatio(density);
    picture.fill(plot.palette().color(QPalette::Base));
    QCPPainter painter(&picture);
    painter.setPen(plot.palette().color(QPalette::Text));
    painter.drawText(QRect(6, 0, plot.width() - 12, titleHeight), Qt::AlignVCenter,
                     plot.fontMetrics().elidedText(title, Qt::ElideRight, plot.width() - 12));
    painter.translate(0, titleHeight);
    // A QCustomPlot would only enlarge the pixels that it has.
    if (auto* custom = qobject_cast<QCustomPlot*>(&plot))
        custom->toPainter(&painter, plot.width(), plot.height());
    else
        plot.render(&painter);
    painter.end();
    return picture;
}

} // namespace pga
