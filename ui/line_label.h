#pragma once

#include "ui/text.h"

#include <QLabel>
#include <QPainter>

namespace pga {

/// Plain text of any length.
inline QLabel* wrappedLabel(const QString& text = {}, QPalette::ColorRole role = QPalette::WindowText)
{
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setForegroundRole(role);
    return label;
}

/// One line of plain text that never widens its panel. What does not fit is elided, and the tool tip has it all.
class LineLabel final : public QLabel {
public:
    LineLabel(const QString& name, QWidget* parent)
        : QLabel(parent)
    {
        setObjectName(name);
        setTextFormat(Qt::PlainText);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

    void setLine(const QString& line)
    {
        setText(line.simplified());
        setToolTip(plainToolTip(line));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter(this).drawText(rect(), Qt::AlignVCenter, fontMetrics().elidedText(text(), Qt::ElideRight, width()));
    }
};

} // namespace pga
