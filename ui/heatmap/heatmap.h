#pragma once

#include "core/explore/record/measures.h"

#include <QString>

#include <array>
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
    bool isMisfit = false; ///< It does not fit in HBM.
    bool isLate = false; ///< It takes longer than the goal allows.
    bool isEstimate = false; ///< By parts, among cells that are not.
};

struct ValueRange {
    double lowest = 0;
    double highest = 0;
};

/// All that one heatmap shows.
struct Heatmap {
    Grid grid{}; ///< As it is laid out: see shownGridOf.
    IdVector<CellId, HeatCell> cells{};
    QString label{}; ///< "cycles"
    QString unit{}; ///< "thousands", "÷ (2560, 1.30)", or empty.
    bool higherIsBetter = false;
    bool isRatio = false; ///< Then 1 is neutral.
    int decimals = 0;
    int noisePercent = pga::noisePercent; ///< Of its near-ties.
    QString note{}; ///< Replaces the usual hint.
    std::array<QString, 2> axisNotes{}; ///< For the titles of the rows and the columns, in place of their units.

    /// Whether it has one axis, which runs across under a curve.
    bool isCurve() const { return grid.rows.name.empty() && !cells.empty(); }
    /// Whether its values span more than a factor of ten. Its colours then go by their logarithms.
    bool isWide() const;
    /// Whether its scores so far differ by no more than chance, and no cell lacks one for good.
    bool isFlat() const;

    /// Of the scored cells; absent if there are none.
    std::optional<ValueRange> range() const;
    /// "cycles (thousands)"
    QString title() const;
    /// What is printed in a cell.
    QString textOf(CellId cell) const;
    /// How to read the map: "lower is better", and whether it is flat.
    QString hint() const;
};

/// A single axis becomes the columns of one row. The cells keep their ids.
Grid shownGridOf(const Grid& grid);

Heatmap heatmapOf(const SweepResult& result, const Measure& measure);

/// Each cell's measure over that of the pin.
Heatmap ratioHeatmapOf(const SweepResult& result, const Measure& measure, const Cell& pin, const QString& pinName);

/// Each cell's measure over that of the cell with the same settings in `before`, which is called `beforeName`.
Heatmap differenceHeatmapOf(const SweepResult& result, const Measure& measure, const SweepResult& before,
                            const QString& beforeName);
/// A map of ratios, each the other way up.
Heatmap inverted(Heatmap map);

/// For the measures of a cell's spread. Until there is a test, all cells are pending.
Heatmap scheduleHeatmapOf(const SweepResult& result, const Measure& measure, const Sensitivity* sensitivity);

/// A cell's exact values, a line each, as plain text.
QString describe(const Cell& cell);

} // namespace pga
