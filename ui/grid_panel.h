#pragma once

#include "core/explore/sweep/grid.h"

#include <QScrollArea>

class QDoubleSpinBox;
class QGridLayout;
class QLabel;
class QListWidget;
class QPushButton;
class QSpinBox;

namespace pga {

/// Edits the grid's ranges, the budget and the skip list, and shows the breakpoints of one level.
class GridPanel : public QScrollArea {
    Q_OBJECT

public:
    /// A grid of more than `maxCells` cannot be asked for.
    explicit GridPanel(std::size_t maxCells, QWidget* parent = nullptr);

    void setSettings(const Grid& grid, const SplitLimits& limits);

    /// The thresholds at which the plan of `level` changes.
    void setBreakpoints(Bytes level, const std::vector<Threshold>& breakpoints);
    void clearBreakpoints();

signals:
    void sweepRequested(const pga::Grid& grid, const pga::SplitLimits& limits);
    void breakpointSweepRequested();

private:
    /// Whole units of an axis: bytes, or hundredths.
    struct Axis {
        QDoubleSpinBox* first = nullptr;
        QDoubleSpinBox* last = nullptr;
        QDoubleSpinBox* step = nullptr;
        int decimals = 0;
        /// Values need not be evenly spaced, so they stand until the user edits this axis.
        std::vector<std::int64_t> values{};
    };

    void addAxis(QGridLayout& table, Axis& axis, const QString& name, double lowest, double highest);
    void showAxis(Axis& axis, std::vector<std::int64_t> values);
    void readAxis(Axis& axis);
    void updateCount();
    void requestSweep();
    void unskipSelected();

    std::size_t m_maxCells;
    Grid m_grid;
    SplitLimits m_limits;
    Axis m_levels;
    Axis m_thresholds{.decimals = 2};
    QSpinBox* m_budget;
    QLabel* m_count;
    QPushButton* m_sweep;
    QLabel* m_breakpoints;
    QPushButton* m_sweepBreakpoints;
    QListWidget* m_skipped;
    QPushButton* m_unskip;
};

} // namespace pga
