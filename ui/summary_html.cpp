#include "ui/summary_html.h"

#include "core/base/support/figures.h"
#include "ui/inspector/colors.h"
#include "ui/inspector/legend.h"

namespace pga {
namespace {

QString unbroken(const QString& text)
{
    return text.toHtmlEscaped().replace(u' ', u"&nbsp;"_s);
}

QString tilesOf(const std::vector<KeyFigure>& figures)
{
    QString html = u"<table width='100%' cellspacing=0 cellpadding=1>"_s;
    for (std::size_t index = 0; index < figures.size(); ++index) {
        const auto& [value, label, isAlarming] = figures[index];
        html += u"%1<td width='50%'><b style='font-size: x-large; %2'>%3</b><br><span class=faint>%4</span></td>"_s.arg(
            index % 2 == 0 ? u"<tr>"_s : QString(), isAlarming ? u"color: "_s + spillColor.name() : QString(),
            unbroken(toQString(value)), toQString(label).toHtmlEscaped());
    }
    return html + u"</table>"_s;
}

QString barOf(const std::vector<TimeShare>& time, int width)
{
    constexpr double leastInKey = 0.02;
    QString cells;
    std::vector<std::pair<QColor, QString>> key;
    double before = 0;
    for (const auto& [cause, share] : time) {
        const int pixels = qRound((before + share) * width) - qRound(before * width);
        before += share;
        if (pixels > 0)
            cells += u"<td width=%1 bgcolor='%2'></td>"_s.arg(pixels).arg(colorOf(cause).name());
        if (share >= leastInKey)
            key.emplace_back(colorOf(cause), u"■ %1 %2"_s.arg(toQString(nameOf(cause)), percentText(share)));
    }
    return u"<table cellspacing=0 cellpadding=0 style='margin-top: 5px; margin-bottom: 2px'><tr>%1</tr></table><p>%2</p>"_s
        .arg(cells, legendHtml(key));
}

QString scoreCells(const std::optional<Score>& score, bool showsThroughput)
{
    if (!score)
        return u"<td colspan=2 align=right class=faint>not scored yet</td>"_s;
    if (!score->feasible())
        return u"<td colspan=2 align=right>infeasible</td>"_s;
    return u"<td align=right>%1</td><td align=right>&nbsp;%2</td>"_s.arg(
        toQString(figure::plain(showsThroughput ? score->itemsPerSecond() : score->memeff())),
        unbroken(durationText(score->latency())));
}

} // namespace

QString overviewHtml(const SummaryContent& content, int width)
{
    if (content.figures.empty())
        return {};
    return u"<p class=title>%1</p>"_s.arg(content.overviewTitle.toHtmlEscaped()) + tilesOf(content.figures)
        + (content.time.empty() ? QString() : barOf(content.time, width));
}

QString scoresHtml(const SummaryContent::Table& table, const QPalette& palette)
{
    if (table.rows.empty())
        return {};
    QString html = u"<table width='100%' cellspacing=0 cellpadding=1 style='margin-bottom: 7px'>"
                   "<tr class=faint><td></td><td align=right>%1</td><td align=right>latency</td></tr>"_s.arg(
                       table.showsThroughput ? u"items/s"_s : u"memeff"_s);
    bool striped = true;
    Cycles launch;
    for (const auto& [role, detail, score] : table.rows) {
        html += u"<tr %1><td>%2 <span class=faint>%3</span></td>%4</tr>"_s.arg(
            striped ? u"bgcolor='%1'"_s.arg(palette.color(QPalette::AlternateBase).name()) : QString(),
            role.toHtmlEscaped(), detail.toHtmlEscaped().replace(u", "_s, u",&nbsp;"_s),
            scoreCells(score, table.showsThroughput));
        striped = !striped;
        launch = launch == Cycles() && score ? score->launchOverhead : launch;
    }
    for (const auto& [name, cycles] :
         {std::pair(u"Lower bound"_s, table.bound), std::pair(u"Roofline"_s, table.roofline)}) {
        if (cycles > Cycles(0))
            html += u"<tr class=faint><td colspan=2>%1</td><td align=right>%2</td></tr>"_s.arg(
                name, unbroken(durationText(cycles + launch)));
    }
    return html + u"</table>"_s;
}

} // namespace pga
