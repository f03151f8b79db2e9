#include "ui/activity_bar.h"

#include "ui/text.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>

namespace pga {

ActivityBar::ActivityBar(QWidget* parent)
    : QWidget(parent)
    , m_label(new QLabel)
    , m_progress(new QProgressBar)
{
    m_label->setTextFormat(Qt::PlainText);
    m_progress->setFixedSize(160, fontMetrics().height());
    m_progress->setTextVisible(false);
    auto* box = new QHBoxLayout(this);
    box->setContentsMargins({});
    box->addWidget(m_label);
    box->addWidget(m_progress);
}

void ActivityBar::showActivity(const QString& activity, std::size_t done, std::size_t total, const QString& whenIdle)
{
    m_label->setText(activity.isEmpty() ? whenIdle
                                        : activity + (total > 0 ? u" %1 of %2"_s.arg(done).arg(total) : QString()));
    m_progress->setVisible(!activity.isEmpty());
    m_progress->setRange(0, static_cast<int>(total));
    m_progress->setValue(static_cast<int>(done));
}

QString ActivityBar::text() const
{
    return m_label->text();
}

} // namespace pga
