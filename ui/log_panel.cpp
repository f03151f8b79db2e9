#include "ui/log_panel.h"

#include "core/explore/sweep/summary.h"
#include "ui/text.h"

#include <QFontDatabase>
#include <QScrollBar>
#include <QTextBlock>

#include <algorithm>

namespace pga {

LogPanel::LogPanel(QWidget* parent)
    : QPlainTextEdit(parent)
{
    setReadOnly(true);
    setFrameShape(QFrame::NoFrame);
    setLineWrapMode(QPlainTextEdit::NoWrap);
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setPointSizeF(QFontInfo(font()).pointSizeF());
    setFont(fixed);
    setPlaceholderText(u"A line appears here for each cell that is scored."_s);
}

void LogPanel::setSweep(const SweepResult& result)
{
    QStringList lines;
    m_cellOfLine.clear();
    for (const CellId cell : result.grid.cells()) {
        if (result.cells[cell]) {
            lines << toQString(logLine(result, cell));
            m_cellOfLine.push_back(cell);
        }
    }
    const QString text = lines.join(u'\n');
    if (text == toPlainText())
        return;
    const int scrolledTo = verticalScrollBar()->value();
    setPlainText(text);
    verticalScrollBar()->setValue(scrolledTo);
}

void LogPanel::setSelected(CellId cell)
{
    const auto found = std::ranges::find(m_cellOfLine, cell);
    if (found == m_cellOfLine.end()) {
        m_selected = {};
        setExtraSelections({});
        return;
    }
    QColor color = palette().color(QPalette::Highlight);
    color.setAlpha(60);
    QTextEdit::ExtraSelection line;
    line.cursor = QTextCursor(document()->findBlockByNumber(static_cast<int>(found - m_cellOfLine.begin())));
    line.format.setBackground(color);
    line.format.setProperty(QTextFormat::FullWidthSelection, true);
    setExtraSelections({line});
    if (std::exchange(m_selected, cell) != cell)
        setTextCursor(line.cursor);
}

} // namespace pga
