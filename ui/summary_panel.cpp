#include "ui/summary_panel.h"

#include "core/explore/sweep/scenario.h"
#include "ui/text.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QScrollBar>
#include <QTextBrowser>
#include <QToolButton>

namespace pga {
namespace {

QString timeText(Cycles time, bool asDuration)
{
    return asDuration ? toQString(durationText(time)).replace(u' ', u"&nbsp;"_s) : grouped(time.value);
}

QString scoreCells(const SummaryContent::Row& row, bool showsThroughput, bool showsBound)
{
    const std::optional<Score>& score = row.score;
    if (!score)
        return u"<td colspan=3 align=right class=faint>not scored yet</td>"_s;
    if (!score->feasible())
        return u"<td colspan=3 align=right>infeasible</td>"_s;
    return u"<td align=right>%1</td><td align=right>&nbsp;%2</td><td align=right>%3</td>"_s.arg(
        showsThroughput ? toQString(figureText(score->itemsPerSecond())) : QString::number(score->memeff(), 'f', 3),
        timeText(showsThroughput ? score->latency() : score->cycles, showsThroughput),
        showsBound && row.bound > Cycles(0) ? excessText(score->cycles, row.bound) : QString());
}

/// Where it is narrow, the distances from the bound give way.
QString tableOf(const SummaryContent& content, const QColor& stripe, bool isNarrow)
{
    const bool showsBound = !isNarrow && content.bound > Cycles(0);
    if (content.rows.empty())
        return {};
    QString html = u"<table width='100%' cellspacing=0 cellpadding=1 style='margin-bottom: 7px'>"
                   "<tr class=faint><td></td><td align=right>%1</td>"
                   "<td align=right>%2</td><td align=right>%3</td></tr>"_s.arg(
                       content.showsThroughput ? u"items/s"_s : u"memeff"_s,
                       content.showsThroughput ? u"latency"_s : u"cycles"_s, showsBound ? u"bound"_s : QString());
    bool striped = true;
    for (const SummaryContent::Row& row : content.rows) {
        html += u"<tr %1><td>%2 <span class=faint>%3</span></td>%4</tr>"_s.arg(
            striped ? u"bgcolor='%1'"_s.arg(stripe.name()) : QString(), row.role.toHtmlEscaped(),
            row.detail.toHtmlEscaped().replace(u", "_s, u",&nbsp;"_s),
            scoreCells(row, content.showsThroughput, showsBound));
        striped = !striped;
    }
    for (const auto& [name, cycles] :
         {std::pair(u"Lower bound"_s, content.bound), std::pair(u"Roofline"_s, content.roofline)}) {
        if (cycles > Cycles(0))
            html += u"<tr class=faint><td colspan=2>%1</td><td align=right>%2</td><td></td></tr>"_s.arg(
                name, timeText(cycles, content.showsThroughput));
    }
    return html + u"</table>"_s;
}

} // namespace

std::vector<SummaryContent::Item> itemsOf(const QStringList& texts)
{
    std::vector<SummaryContent::Item> items;
    for (const QString& text : texts)
        items.push_back({text});
    return items;
}

SummaryPanel::SummaryPanel(QWidget* parent)
    : QWidget(parent)
    , m_browser(new QTextBrowser(this))
    , m_caveatLine(new QToolButton(this))
    , m_caveats(new QLabel(this))
{
    m_browser->setAccessibleName(u"Summary"_s);
    m_browser->setFrameShape(QFrame::NoFrame);
    m_browser->setOpenLinks(false);
    // All of it wraps, but the table's rounding can overflow by a pixel.
    m_browser->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_browser->setMinimumWidth(220);
    m_browser->document()->setDocumentMargin(8);
    m_caveatLine->setObjectName(u"caveat line"_s);
    m_caveatLine->setCheckable(true);
    m_caveatLine->setAutoRaise(true);
    m_caveatLine->setArrowType(Qt::RightArrow);
    m_caveatLine->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_caveatLine->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_caveats->setObjectName(u"caveats"_s);
    m_caveats->setTextFormat(Qt::PlainText);
    m_caveats->setWordWrap(true);
    m_caveats->setContentsMargins(8, 0, 8, 6);
    m_caveats->hide();
    auto* box = new QVBoxLayout(this);
    box->setContentsMargins({});
    box->setSpacing(0);
    box->addWidget(m_browser, 1);
    box->addWidget(m_caveatLine);
    box->addWidget(m_caveats);
    setFocusProxy(m_browser);

    connect(m_caveatLine, &QToolButton::toggled, this, [this](bool isOpen) {
        m_caveatLine->setArrowType(isOpen ? Qt::DownArrow : Qt::RightArrow);
        m_caveats->setVisible(isOpen);
    });
    connect(m_browser, &QTextBrowser::anchorClicked, this, [this](const QUrl& address) {
        // A copy, since following a link may replace them all.
        const std::function<void()> follow = m_links.at(address.path().toUInt());
        follow();
    });
}

QString SummaryPanel::htmlOf(const SummaryContent::Link& link)
{
    m_links.push_back(link.follow);
    return u"<a href='%1'>%2</a>"_s.arg(QString::number(m_links.size() - 1), link.label.toHtmlEscaped());
}

QString SummaryPanel::htmlOf(const SummaryContent::Section& section)
{
    if (section.items.empty())
        return {};
    QString html = u"<p class=title>%1</p>"_s.arg(section.title.toHtmlEscaped());
    for (const auto& [text, title, aside, links] : section.items) {
        html += u"<p>"_s;
        if (title.follow)
            html += u"<b>%1</b> <span class=faint>%2</span><br>"_s.arg(htmlOf(title), aside.toHtmlEscaped());
        html += text.toHtmlEscaped();
        for (const SummaryContent::Link& link : links)
            html += (&link == &links.front() ? u" "_s : u" · "_s) + htmlOf(link);
        html += u"</p>"_s;
    }
    return html;
}

void SummaryPanel::setContent(SummaryContent content)
{
    m_content = std::move(content);
    m_caveatLine->setText(m_content.isLowered ? u"Simulated; our own tiling and memeff"_s
                                              : u"Simulated; our own memeff"_s);
    m_caveats->setText(m_content.caveats.join(u"\n\n"_s));
    layOut();
}

void SummaryPanel::changeEvent(QEvent* event)
{
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        layOut();
}

void SummaryPanel::resizeEvent(QResizeEvent* /*event*/)
{
    layOut();
}

void SummaryPanel::layOut()
{
    QColor faint = palette().color(QPalette::Text);
    faint.setAlpha(175);
    QString html = u"<style>p { margin: 0 0 5px 0 } .faint { color: %1 } .title { font-weight: bold; margin-top: 9px }"
                   " a { color: %2; text-decoration: none }</style>"_s.arg(faint.name(QColor::HexArgb),
                                                                           palette().color(QPalette::Link).name());
    m_links.clear();
    if (!m_content.introduction.isEmpty())
        html += u"<table bgcolor='%1' cellpadding=5 style='margin-bottom: 6px'><tr><td>%2</td></tr></table>"_s.arg(
            palette().color(QPalette::Window).name(), m_content.introduction.toHtmlEscaped());
    html += u"<p class=faint>%1</p><p><b>%2</b></p>"_s.arg(m_content.subject.toHtmlEscaped().replace(u'\n', u"<br>"_s),
                                                           m_content.headline.toHtmlEscaped());
    html += tableOf(m_content, palette().color(QPalette::AlternateBase), width() < sizeHint().width() * 5 / 6);
    for (const SummaryContent::Section& section : m_content.sections)
        html += htmlOf(section);
    if (html == m_html)
        return;
    m_html = html;
    const int scrolledTo = m_browser->verticalScrollBar()->value();
    m_browser->setHtml(html);
    m_browser->verticalScrollBar()->setValue(scrolledTo);
}

} // namespace pga
