#include "ui/summary_panel.h"

#include "ui/line_label.h"
#include "ui/summary_html.h"
#include "ui/text.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QScrollBar>
#include <QTextBrowser>
#include <QToolButton>
#include <QtMath>

namespace pga {

std::vector<SummaryContent::Item> itemsOf(const QStringList& texts)
{
    std::vector<SummaryContent::Item> items;
    for (const QString& text : texts)
        items.push_back({text});
    return items;
}

SummaryPanel::SummaryPanel(QWidget* parent)
    : QWidget(parent)
    , m_card(new HeadlineCard(this))
    , m_browser(new QTextBrowser(this))
    , m_caveatLine(new QToolButton(this))
    , m_caveats(wrappedLabel())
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
    m_caveats->setContentsMargins(8, 0, 8, 6);
    m_caveats->hide();
    auto* box = new QVBoxLayout(this);
    box->setContentsMargins({});
    box->setSpacing(0);
    box->addWidget(m_card);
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

QString SummaryPanel::htmlOf(const Offer& link)
{
    m_links.push_back(link.follow);
    return u"<a href='%1'>%2</a>"_s.arg(QString::number(m_links.size() - 1), link.label.toHtmlEscaped());
}

QString SummaryPanel::toggleOf(const QString& key, const Offer& title)
{
    return htmlOf({title.label, [this, key, follow = title.follow] {
                       if (!m_toggled.remove(key))
                           m_toggled.insert(key);
                       layOut();
                       if (follow && isOpen(key))
                           follow();
                   }});
}

QString SummaryPanel::htmlOf(const SummaryContent::Item& item, const QString& sectionTitle)
{
    QString text = item.text.toHtmlEscaped();
    for (const Offer& link : item.links)
        text += (&link == &item.links.front() ? u" "_s : u" · "_s) + htmlOf(link);
    if (item.figure.isEmpty())
        return u"<p>%1</p>"_s.arg(text);
    const QString key = sectionTitle + item.figure + item.title.label;
    const QString title = toggleOf(key, item.title);
    return u"<table cellspacing=0 cellpadding=0 style='margin-bottom: 1px'><tr><td width=%1 align=right><b>%2</b></td>"
           "<td style='padding-left: 7px'>%3%4</td></tr></table>"_s.arg(
               QString::number(fontMetrics().horizontalAdvance(u"000.0%"_s)), item.figure.toHtmlEscaped(), title,
               isOpen(key) ? u"<br>"_s + text : QString());
}

QString SummaryPanel::htmlOf(const SummaryContent::Section& section)
{
    if (section.items.empty() && section.table.rows.empty())
        return {};
    const bool isShown = !section.isFolded || isOpen(section.title);
    QString html = u"<p class=title>%1</p>"_s.arg(
        section.isFolded ? toggleOf(section.title, {(isShown ? u"▾ "_s : u"▸ "_s) + section.title})
                         : section.title.toHtmlEscaped());
    if (!isShown)
        return html;
    html += scoresHtml(section.table, palette());
    for (const SummaryContent::Item& item : section.items)
        html += htmlOf(item, section.title);
    return html;
}

void SummaryPanel::setContent(SummaryContent content)
{
    m_content = std::move(content);
    m_card->setHeadline(m_content.headline);
    setFocusProxy(m_card->applyButton() != nullptr ? m_card->applyButton() : m_browser);
    m_caveatLine->setText(m_content.isLowered ? u"Simulated; the tiling and memeff are ours"_s
                                              : u"Simulated; memeff is our own measure"_s);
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
    QString html =
        u"<style>p { margin: 0 0 5px 0 } .faint { color: %1 } .title { font-weight: bold; margin: 7px 0 2px 0 }"
        " a { color: %2; text-decoration: none }</style>"_s.arg(faint.name(QColor::HexArgb),
                                                                palette().color(QPalette::Link).name());
    m_links.clear();
    for (const SummaryContent::Section& section : m_content.leading)
        html += htmlOf(section);
    html += overviewHtml(m_content,
                         width() - 2 * qCeil(m_browser->document()->documentMargin())
                             - m_browser->verticalScrollBar()->sizeHint().width() - 2);
    for (const SummaryContent::Section& section : m_content.sections)
        html += htmlOf(section);
    if (!m_content.figures.empty()) {
        html += u"<p style='margin-top: 7px'>%1</p>"_s.arg(htmlOf({m_showsAll ? u"Fold all"_s : u"Open all"_s, [this] {
                                                                       m_showsAll = !m_showsAll;
                                                                       m_toggled.clear();
                                                                       layOut();
                                                                   }}));
    }
    if (html == m_html)
        return;
    m_html = html;
    const int scrolledTo = m_browser->verticalScrollBar()->value();
    const QTextCursor before = m_browser->textCursor();
    const auto [anchor, position] = std::pair(before.anchor(), before.position());
    m_browser->setHtml(html);
    // The link that has the keys is selected, and keeps them when it opens something.
    if (m_browser->hasFocus() && anchor != position
        && std::max(anchor, position) < m_browser->document()->characterCount()) {
        QTextCursor cursor(m_browser->document());
        cursor.setPosition(anchor);
        cursor.setPosition(position, QTextCursor::KeepAnchor);
        m_browser->setTextCursor(cursor);
    }
    m_browser->verticalScrollBar()->setValue(scrolledTo);
}

} // namespace pga
