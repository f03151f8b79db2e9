#include "ui/headline_card.h"

#include "ui/inspector/colors.h"
#include "ui/line_label.h"

#include <QBoxLayout>
#include <QPushButton>

namespace pga {

HeadlineCard::HeadlineCard(QWidget* parent)
    : QWidget(parent)
    , m_subject(new LineLabel(u"subject"_s, this))
    , m_text(wrappedLabel())
    , m_detail(wrappedLabel())
    , m_apply(new QPushButton(this))
    , m_copyFlags(new QPushButton(this))
{
    QFont strong = font();
    strong.setBold(true);
    strong.setPointSizeF(strong.pointSizeF() * 1.1);
    m_text->setFont(strong);
    m_text->setObjectName(u"advice"_s);
    m_detail->setObjectName(u"advice detail"_s);
    for (QLabel* label : {m_text, m_detail}) {
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setMinimumWidth(100); // A long name has no place to wrap, and must not widen the panel.
    }
    m_apply->setObjectName(u"apply"_s);
    m_copyFlags->setObjectName(u"copy flags"_s);
    auto* buttons = new QHBoxLayout;
    for (const auto& [button, offer] :
         {std::pair(m_apply, &m_headline.apply), std::pair(m_copyFlags, &m_headline.copyFlags)}) {
        buttons->addWidget(button);
        // A copy, since following it replaces the headline.
        connect(button, &QPushButton::clicked, this, [offer] { std::function(offer->follow)(); });
    }
    buttons->addStretch();
    auto* box = new QVBoxLayout(this);
    box->setContentsMargins(12, 6, 8, 7);
    box->setSpacing(4);
    for (QWidget* line : std::initializer_list<QWidget*>{m_subject, m_text, m_detail})
        box->addWidget(line);
    box->addLayout(buttons);
    setHeadline({});
}

void HeadlineCard::setHeadline(Headline headline)
{
    m_headline = std::move(headline);
    m_subject->setLine(m_headline.subject);
    m_text->setText(m_headline.text);
    m_detail->setText(m_headline.detail);
    m_subject->setVisible(!m_headline.subject.isEmpty());
    m_detail->setVisible(!m_headline.detail.isEmpty());
    for (const auto& [button, offer] :
         {std::pair(m_apply, &m_headline.apply), std::pair(m_copyFlags, &m_headline.copyFlags)}) {
        button->setText(offer->label);
        button->setVisible(offer->follow != nullptr);
    }
}

QWidget* HeadlineCard::applyButton() const
{
    return m_headline.apply.follow ? m_apply : nullptr;
}

void HeadlineCard::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), faded(colorOf(Lane::Tensor), palette(), 0.12F));
    painter.fillRect(0, 0, 4, height(), colorOf(Lane::Tensor));
}

} // namespace pga
