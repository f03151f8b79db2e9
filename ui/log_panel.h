#pragma once

#include "core/explore/sweep/sweep_result.h"

#include <QPlainTextEdit>

namespace pga {

/// The (PGA) line of each scored cell, in grid order: the text that `pga sweep` prints.
class LogPanel : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit LogPanel(QWidget* parent = nullptr);

    void setSweep(const SweepResult& result);
    /// Highlights the cell's line, if it has one, and scrolls to it.
    void setSelected(CellId cell);

private:
    std::vector<CellId> m_cellOfLine;
    CellId m_selected;
};

} // namespace pga
