#pragma once

#include "core/explore/record/measures.h"

#include <QString>

#include <optional>

namespace pga {

enum class CellState : std::uint8_t {
    Pending,
    Running,
    Infeasible,
    Incomparable, ///< A ratio to nothing, or to something infeasible.
    Scored,
};

struct HeatCell {
    CellState state = CellState::Pending;
    double value = 0; ///< In the heatmap's unit; meaningful only when Scored.
    std::optional<PlanKey> plan{};
    bool isWinner = false;
    bool isNearTie = false;
    bool isStock = false;
    bool isPinned = false;
};

struct ValueRange {
    double lowest = 0;
    double highest = 0;
};

/// All that one heatmap shows.
struct Heatmap {
    Grid grid{};
    IdVector<CellId, HeatCell> cells{};
    QString label{}; ///< "cycles"
    QString unit{}; ///< "thousands", "÷ (2560, 1.30)", or empty.
    bool higherIsBetter = false;
    bool isRatio = false; ///< Then 1 is neutral.
    int decimals = 0;
    QString note{}; ///< Replaces the usual hint.

    /// Of the scored cells; absent if there are none.
    std::optional<ValueRange> range() const;
    /// "cycles (thousands)"
    QString title() const;
    /// What is printed in a cell.
    QString textOf(CellId cell) const;
    /// How to read the map: "lower is better", and whether it is flat.
    QString hint() const;
};

Heatmap heatmapOf(const SweepResult& result, const Measure& measure);

/// Each cell's measure over that of the pin.
Heatmap ratioHeatmapOf(const SweepResult& result, const Measure& measure, const Cell& pin, const QString& pinName);

/// Each cell's measure over that of the cell with the same knobs in `before`, which is called `beforeName`.
Heatmap differenceHeatmapOf(const SweepResult& result, const Measure& measure, const SweepResult& before,
                            const QString& beforeName);

/// For the measures of a cell's spread. Until there is a test, all cells are pending.
Heatmap scheduleHeatmapOf(const SweepResult& result, const Measure& measure, const Sensitivity* sensitivity);

/// A cell's exact values, a line each, as plain text.
QString describe(const Cell& cell);

} // namespace pga
