#pragma once

#include <QImage>

class QWidget;

namespace pga {

/// For a plot that paints itself, so that plotIn finds it.
void markAsPlot(QWidget& widget);

/// The first plot that is shown in `area`, or null.
QWidget* plotIn(const QWidget& area);

/// At twice its size on the screen, under a line that says what it is of.
QImage pictureOf(QWidget& plot, const QString& title);

} // namespace pga
