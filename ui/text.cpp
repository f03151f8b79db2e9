#include "ui/text.h"

#include "core/base/support/figures.h"
#include "core/base/support/printable.h"

#include <QFontMetrics>

#include <algorithm>

namespace pga {
QString toQString(std::string_view utf8)
{
    const bool isPlain = std::ranges::all_of(utf8, [](unsigned char c) { return c < 0x7F; });
    return isPlain ? exactQString(utf8) : exactQString(printableInWindow(utf8));
}

QString exactQString(std::string_view utf8)
{
    return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}

QStringList toQStrings(const std::vector<std::string>& utf8)
{
    QStringList texts;
    for (const std::string& text : utf8)
        texts << toQString(text);
    return texts;
}

QString warningLines(const std::vector<std::string>& warnings)
{
    constexpr qsizetype mostLines = 3;
    QString lines;
    for (const QString& warning : toQStrings(warnings).mid(0, mostLines))
        lines += u"\nWarning: "_s + warning.simplified();
    if (std::ssize(warnings) > mostLines)
        lines += u"\nThe JSON export has these and %1 more."_s.arg(std::ssize(warnings) - mostLines);
    return lines;
}

QString grouped(std::int64_t number)
{
    return exactQString(figure::exact(number));
}

QString countText(double count)
{
    return exactQString(figure::count(count));
}

QString bytesText(Bytes bytes)
{
    return exactQString(figure::size(bytes));
}

QString durationText(Cycles time)
{
    return exactQString(figure::duration(time));
}

QString percentText(double share)
{
    return exactQString(figure::percent(share));
}

QString excessText(Cycles cycles, Cycles bound)
{
    const double percent = 100 * ratio(cycles - bound, bound);
    return QString::asprintf(percent < 99.95 ? "%+.1f%%" : "%+.0f%%", percent);
}

QString thresholdText(Threshold threshold)
{
    return QString::number(threshold.factor(), 'f', 2);
}

QString knobsText(Knobs knobs)
{
    return u"(%1, %2)"_s.arg(knobs.level.value).arg(thresholdText(knobs.threshold));
}

QString valueText(const Axis& axis, std::size_t index)
{
    const QString label = toQString(axis.labelAt(index));
    return axis.name == "threshold" ? QString::number(label.toDouble(), 'f', 2) : label;
}

QString cellText(const Grid& grid, CellId cell)
{
    QStringList values;
    for (const Axis* axis : grid.axes())
        values << valueText(*axis, grid.indexOn(*axis, cell));
    return u'(' + values.join(u", "_s) + u')';
}

QString pointText(const Grid& grid, CellId cell)
{
    QStringList values;
    for (const Axis* axis : grid.axes())
        values << toQString(axis->name) + u' ' + valueText(*axis, grid.indexOn(*axis, cell));
    return values.join(u", "_s);
}

QString elidedName(const QString& text, const QFontMetrics& metrics, int width)
{
    if (text.contains(u' '))
        return metrics.elidedText(text, Qt::ElideRight, width);
    if (text.contains(u'/'))
        return metrics.elidedText(text, Qt::ElideLeft, width);
    qsizetype number = text.size();
    while (number > 0 && (text[number - 1].isDigit() || text[number - 1] == u'.' || text[number - 1] == u'_'))
        --number;
    const QString end = text.mid(number);
    if (const int left = width - metrics.horizontalAdvance(end); left >= metrics.horizontalAdvance(u"mmm…"_s))
        return metrics.elidedText(text.left(number), Qt::ElideRight, left) + end;
    return metrics.elidedText(text, Qt::ElideLeft, width);
}

QString plainToolTip(const QString& text)
{
    // Qt wraps rich tool tips early, which suits only those with long sentences.
    const bool wraps = std::ranges::any_of(text.split(u'\n'), [](const QString& line) { return line.size() > 70; });
    return u"<p style='white-space:%1'>%2</p>"_s.arg(wraps ? u"pre-wrap"_s : u"pre"_s, text.toHtmlEscaped());
}

QString plainWindowTitle(QString text)
{
    return text.replace(u"[*]"_s, u"[*][*]"_s);
}

QString plainMenuText(QString text)
{
    return text.replace(u'&', u"&&"_s).replace(u'\t', u' ');
}

} // namespace pga
