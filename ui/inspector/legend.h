#pragma once

#include "ui/inspector/colors.h"
#include "ui/text.h"

#include <QLabel>

namespace pga {

/// Entries such as "■ spilled", each with its first character in a colour.
inline QString legendHtml(const std::vector<std::pair<QColor, QString>>& entries)
{
    QString html;
    for (const auto& [color, text] : entries) {
        html += u"<font color='%1'>%2</font>%3&nbsp;&nbsp; "_s.arg(
            color.name(), text.left(1), text.mid(1).toHtmlEscaped().replace(u' ', u"&nbsp;"_s));
    }
    return html;
}

/// Of the causes that some of a plot's marks have.
template <typename Marks, typename CauseOf>
QString causesLegendHtml(const Marks& marks, CauseOf causeOf)
{
    std::vector<std::pair<QColor, QString>> entries;
    for (const Cause cause : allCauses) {
        if (std::ranges::find(marks, cause, causeOf) != marks.end())
            entries.emplace_back(colorOf(cause), u"■ "_s + toQString(nameOf(cause)));
    }
    return legendHtml(entries);
}

inline QLabel* newLegend(const std::vector<std::pair<QColor, QString>>& entries, QWidget* parent)
{
    auto* legend = new QLabel(legendHtml(entries), parent);
    legend->setTextFormat(Qt::RichText);
    legend->setMinimumWidth(1); // It gives way on a small screen.
    return legend;
}

} // namespace pga
