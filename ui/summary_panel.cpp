#include "ui/summary_panel.h"

#include "ui/text.h"

#include <QEvent>
#include <QScrollBar>

namespace pga {
namespace {

QString scoreCells(const SummaryContent::Row& row, Cycles bound)
{
    const std::optional<Score>& score = row.score;
    if (!score)
        return u"<td colspan=3 align=right class=faint>not scored yet</td>"_s;
    if (!score->feasible())
        return u"<td colspan=3 align=right>infeasible</td>"_s;
    return u"<td align=right>%1</td><td align=right>%2</td><td align=right>%3</td>"_s.arg(
        QString::number(score->memeff(), 'f', 3), grouped(score->cycles.value),
        row.isBounded && bound > Cycles(0) ? excessText(score->cycles, bound) : QString());
}

QString tableOf(const SummaryContent& content, const QColor& stripe)
{
    if (content.rows.empty())
        return {};
    QString html = u"<table width='100%' cellspacing=0 cellpadding=2 style='margin-bottom: 7px'>"
                   "<tr class=faint><td></td><td align=right>memeff</td>"
                   "<td align=right>cycles</td><td align=right>%1</td></tr>"_s.arg(
                       content.bound > Cycles(0) ? u"bound"_s : QString());
    bool striped = true;
    for (const SummaryContent::Row& row : content.rows) {
        html += u"<tr %1><td>%2 <span class=faint>%3</span></td>%4</tr>"_s.arg(
            striped ? u"bgcolor='%1'"_s.arg(stripe.name()) : QString(), row.role.toHtmlEscaped(),
            row.detail.toHtmlEscaped().replace(u", "_s, u",&nbsp;"_s), scoreCells(row, content.bound));
        striped = !striped;
    }
    for (const auto& [name, cycles] :
         {std::pair(u"Lower bound"_s, content.bound), std::pair(u"Roofline"_s, content.roofline)}) {
        if (cycles > Cycles(0))
            html += u"<tr class=faint><td colspan=2>%1</td><td align=right>%2</td><td></td></tr>"_s.arg(
                name, grouped(cycles.value));
    }
    return html + u"</table>"_s;
}

QString sectionOf(const SummaryContent::Section& section)
{
    if (section.items.empty())
        return {};
    QString html = u"<p class=title>%1</p>"_s.arg(section.title.toHtmlEscaped());
    for (const QString& item : section.items)
        html += u"<p>%1</p>"_s.arg(item.toHtmlEscaped());
    return html;
}

} // namespace

SummaryPanel::SummaryPanel(QWidget* parent)
    : QTextBrowser(parent)
{
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    // All of it wraps, but the table's rounding can overflow by a pixel.
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(220);
    document()->setDocumentMargin(8);
}

void SummaryPanel::setContent(SummaryContent content)
{
    m_content = std::move(content);
    layOut();
}

void SummaryPanel::changeEvent(QEvent* event)
{
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        layOut();
}

void SummaryPanel::layOut()
{
    QColor faint = palette().color(QPalette::Text);
    faint.setAlpha(175);
    QString html = u"<style>p { margin: 0 0 5px 0 } .faint { color: %1 } .title { font-weight: bold; margin-top: 9px }"
                   "</style>"_s.arg(faint.name(QColor::HexArgb));
    html += u"<p class=faint>%1</p><p><b>%2</b></p>"_s.arg(m_content.subject.toHtmlEscaped().replace(u'\n', u"<br>"_s),
                                                           m_content.headline.toHtmlEscaped());
    html += tableOf(m_content, palette().color(QPalette::AlternateBase));
    for (const SummaryContent::Section& section : m_content.sections)
        html += sectionOf(section);
    if (html == m_html)
        return;
    m_html = html;
    const int scrolledTo = verticalScrollBar()->value();
    setHtml(html);
    verticalScrollBar()->setValue(scrolledTo);
}

} // namespace pga
