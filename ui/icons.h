#pragma once

#include <QIcon>

class QToolBar;

namespace pga {

/// One of resources/icons, in the palette's text colour at the time that it is drawn, and sharp at any size.
QIcon themedIcon(const QString& name);

QIcon applicationIcon();

/// Fixed in place, with small icons beside their text.
void styleToolBar(QToolBar& bar);

} // namespace pga
