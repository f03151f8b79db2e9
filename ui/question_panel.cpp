#include "ui/question_panel.h"

#include "ui/text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QListWidget>
#include <QPainter>
#include <QStackedWidget>
#include <QToolButton>

namespace pga {

QuestionPanel::QuestionPanel(QWidget* parent)
    : QWidget(parent)
    , m_side(new QVBoxLayout)
    , m_titles(new QListWidget(this))
    , m_views(new QStackedWidget(this))
{
    m_titles->setAccessibleName(u"Views"_s);
    m_titles->setFrameShape(QFrame::NoFrame);
    m_titles->viewport()->setAutoFillBackground(false);
    m_titles->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_titles->setFixedWidth(fontMetrics().horizontalAdvance(u"Operators"_s) + 18);
    m_titles->setMinimumHeight(40);
    auto* box = new QHBoxLayout(this);
    box->setContentsMargins(2, 3, 2, 2);
    box->setSpacing(4);
    m_side->setSpacing(0);
    m_side->addWidget(m_titles);
    box->addLayout(m_side);
    box->addWidget(m_views, 1);
    connect(m_titles, &QListWidget::currentRowChanged, m_views, &QStackedWidget::setCurrentIndex);
    connect(m_views, &QStackedWidget::currentChanged, this, &QuestionPanel::currentViewChanged);
    connect(qApp, &QApplication::focusChanged, this, [this](const QWidget* before, const QWidget* now) {
        if (isAncestorOf(before) || isAncestorOf(now))
            update();
    });
}

void QuestionPanel::addView(QWidget* view, const QString& title, const QString& help)
{
    m_views->addWidget(view);
    auto* item = new QListWidgetItem(title, m_titles);
    item->setToolTip(plainToolTip(help));
    item->setSizeHint({1, fontMetrics().height() + 5});
    m_titles->setCurrentRow(m_views->currentIndex());
}

void QuestionPanel::offer(QAction* action)
{
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAutoRaise(true);
    button->setFocusPolicy(Qt::NoFocus);
    connect(button, &QToolButton::pressed, this, [this] { currentView()->setFocus(); });
    m_side->addWidget(button);
}

QWidget* QuestionPanel::currentView() const
{
    return m_views->currentWidget();
}

void QuestionPanel::setCurrentView(QWidget& view)
{
    m_titles->setCurrentRow(m_views->indexOf(&view));
}

void QuestionPanel::paintEvent(QPaintEvent* /*event*/)
{
    if (!m_views->isAncestorOf(QApplication::focusWidget()))
        return;
    QPainter painter(this);
    painter.setPen(QPen(palette().color(QPalette::Highlight), 2));
    painter.drawRect(m_views->geometry().adjusted(-1, -1, 1, 1));
}

} // namespace pga
