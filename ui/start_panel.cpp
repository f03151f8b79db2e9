#include "ui/start_panel.h"

#include "ui/line_label.h"

#include <QAction>
#include <QBoxLayout>
#include <QCommandLinkButton>

namespace pga {

StartPanel::StartPanel(QWidget* parent)
    : QScrollArea(parent)
    , m_examples(new QVBoxLayout)
{
    auto* page = new QWidget;
    QLabel* words = wrappedLabel();
    words->setTextFormat(Qt::RichText);
    words->setAlignment(Qt::AlignTop);
    words->setText(
        u"<style>p { margin: 0 0 5px 0 }</style>"
        "<p>A <b>cell</b> of the maps is one simulated run on AWS Trainium, with the settings of its row and its "
        "column. "
        "Yellow is better. Click one to look into it.</p>"
        "<p>The compiler can split a tensor into pieces that stay on chip. The <b>level</b> is how large those grow, "
        "and "
        "the <b>threshold</b> how much work they may repeat. The <b>stock</b> cell has the compiler's own values.</p>"
        "<p><b>memeff</b> is the model's own bytes over all the bytes that move to or from HBM. At 1, nothing moves "
        "twice.</p>"
        "<p>To try your own model or kernel, drop it on this window. F1 explains more.</p>"_s);
    m_examples->setSpacing(2);
    auto* left = new QVBoxLayout;
    left->addLayout(m_examples);
    left->addStretch();
    auto* row = new QHBoxLayout(page);
    row->setContentsMargins(6, 4, 8, 2);
    row->setSpacing(16);
    row->addLayout(left, 1);
    row->addWidget(words, 1);
    setWidget(page);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setMinimumHeight(40);
}

void StartPanel::addExample(QAction& action)
{
    auto* button = new QCommandLinkButton(action.iconText(), action.statusTip(), widget());
    connect(button, &QAbstractButton::clicked, &action, &QAction::trigger);
    m_examples->addWidget(button);
    if (focusProxy() == nullptr)
        setFocusProxy(button);
}

} // namespace pga
