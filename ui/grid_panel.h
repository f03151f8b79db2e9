#pragma once

#include "core/explore/settings/settings.h"

#include <QScrollArea>

class QLabel;
class QLineEdit;
class QListWidget;
class QPushButton;
class QSpinBox;

namespace pga {

/// Edits what all cells share: the budget, the skip list and any other setting. It shows the breakpoints of one level.
class GridPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit GridPanel(QWidget* parent = nullptr);

    void setSettings(const SweepSettings& settings);
    /// The thresholds at which the plan of `level` changes.
    void setBreakpoints(Bytes level, const std::vector<Threshold>& breakpoints);
    void clearBreakpoints();

signals:
    void sweepRequested(const pga::SweepSettings& settings);
    void breakpointSweepRequested();

private:
    void requestSweep();
    void unskipSelected();

    SweepSettings m_settings;
    QSpinBox* m_budget;
    QLineEdit* m_others;
    QLabel* m_complaint;
    QPushButton* m_sweep;
    QLabel* m_breakpoints;
    QPushButton* m_sweepBreakpoints;
    QListWidget* m_skipped;
    QPushButton* m_unskip;
};

} // namespace pga
