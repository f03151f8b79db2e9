#include "ui/tab_order.h"

#include "ui/parts_panel.h"
#include "ui/summary_panel.h"

#include <QDockWidget>

#include <algorithm>

namespace pga {
namespace {

template <typename Holder>
const Holder* holderOf(const QWidget* widget)
{
    while (widget != nullptr && qobject_cast<const Holder*>(widget) == nullptr)
        widget = widget->parentWidget();
    return qobject_cast<const Holder*>(widget);
}

bool takesTab(const QWidget& widget, const QWidget& window)
{
    // A dock behind another counts as visible, but lies outside the window.
    const auto* dock = holderOf<QDockWidget>(&widget);
    return (widget.focusPolicy() & Qt::TabFocus) != 0 && widget.focusProxy() == nullptr && widget.isEnabled()
        && widget.isVisible() && widget.window() == &window && (dock == nullptr || dock->geometry().right() > 0);
}

} // namespace

bool focusInReadingOrder(QWidget& window, bool isForward)
{
    QWidget* now = window.focusWidget();
    // Qt also comes here when the widget with the keys is being destroyed. Its chain of widgets is sound then, and its
    // lists of children are not.
    QList<QWidget*> stops;
    for (QWidget* widget = window.nextInFocusChain(); widget != &window; widget = widget->nextInFocusChain()) {
        if (widget == now || takesTab(*widget, window))
            stops.push_back(widget);
    }
    if (stops.empty())
        return false;
    const auto topOf = [&](const QWidget* widget) { return widget->mapTo(&window, QPoint()).y(); };
    const auto isInSummary = [](const QWidget* widget) {
        return holderOf<SummaryPanel>(widget) != nullptr || holderOf<PartsPanel>(widget) != nullptr;
    };
    std::ranges::stable_sort(stops, {},
                             [&](const QWidget* widget) { return std::pair(isInSummary(widget), topOf(widget)); });
    // Controls in one row differ by a few pixels at their tops.
    for (auto row = stops.begin(); row != stops.end();) {
        const auto end = std::find_if(row, stops.end(), [&](const QWidget* widget) {
            return std::abs(topOf(widget) - topOf(*row)) > window.fontMetrics().height() / 2;
        });
        std::stable_sort(row, end, [&](const QWidget* a, const QWidget* b) {
            return a->mapTo(&window, QPoint()).x() < b->mapTo(&window, QPoint()).x();
        });
        row = end;
    }
    window.setAttribute(Qt::WA_KeyboardFocusChange);
    const qsizetype next = (stops.indexOf(now) + (isForward ? 1 : stops.size() - 1)) % stops.size();
    stops[std::max<qsizetype>(next, 0)]->setFocus(isForward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    return true;
}

} // namespace pga
