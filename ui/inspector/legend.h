#pragma once

#include "ui/text.h"

#include <QLabel>

namespace pga {

/// A line of entries such as "■ spilled", each with its first character in a colour.
inline QLabel* newLegend(const std::vector<std::pair<QColor, QString>>& entries, QWidget* parent)
{
    QString html;
    for (const auto& [color, text] : entries)
        html += u"<font color='%1'>%2</font>%3 &nbsp;"_s.arg(color.name(), text.left(1), text.mid(1).toHtmlEscaped());
    auto* legend = new QLabel(html, parent);
    legend->setTextFormat(Qt::RichText);
    legend->setMinimumWidth(1); // It gives way on a small screen.
    return legend;
}

} // namespace pga
