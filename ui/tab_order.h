#pragma once

class QWidget;

namespace pga {

/// Gives the keys to the next control of a window in reading order, or to the one before, with the summary last.
/// Qt's own order is that of creation, goes through docks that are behind others, and circles among focus proxies.
bool focusInReadingOrder(QWidget& window, bool isForward);

} // namespace pga
