#pragma once

#include "core/base/support/ids.h"
#include "core/passes/split/knobs.h"

#include <vector>

namespace pga {

/// What a map over a setting can say.
enum class SettingKind : std::uint8_t {
    Choice, ///< Users pick a value, so the map has a winner.
    Scenario, ///< The values are other problems or other hardware. Only a stated goal picks a best cell.
    Fixed, ///< It cannot be an axis.
};

/// The steps from a file to a result, in order. A setting names the first that it changes.
enum class Stage : std::uint8_t { Read, Lower, Split, Plan, Schedule, Rank };

/// A setting and its value, both as the table of settings spells them.
struct Assignment {
    std::string name;
    std::string value;

    auto operator<=>(const Assignment&) const = default;
};

/// What sets a cell apart from the settings of its sweep.
using Point = std::vector<Assignment>;

/// The level and the threshold, if they are set.
Point pointOf(Knobs knobs);

/// See axes.h for making one.
struct Axis {
    std::string name{};
    std::vector<std::string> values{}; ///< Without repeats.
    SettingKind kind = SettingKind::Choice;
    Stage stage = Stage::Plan;
    /// Of a kernel's parameter that is named alone. Its usual values go by the kernel's own.
    bool awaitsValues = false;

    /// What to show of a value: of a target's path, only the file's name.
    std::string labelAt(std::size_t index) const;
    bool operator==(const Axis&) const = default;
};

/// A place in grid order: rows are the outer loop, columns the inner.
using CellId = Id<struct CellTag>;

struct Grid {
    Axis rows{};
    Axis columns{}; ///< It has no name if there is only one axis, which makes a curve.

    /// Levels 2560 to 20480 against thresholds 1.05 to 2.80, eight of each.
    static Grid standard();
    static Grid ofKnobs(const std::vector<Bytes>& levels, const std::vector<Threshold>& thresholds);

    std::size_t rowCount() const { return rows.values.size(); }
    std::size_t columnCount() const { return isCurve() ? 1 : columns.values.size(); }
    std::size_t size() const { return rowCount() * columnCount(); }
    auto cells() const { return idRange<CellId>(0, size()); }
    CellId cellAt(std::size_t row, std::size_t column) const { return CellId(row * columnCount() + column); }
    std::size_t rowOf(CellId cell) const { return cell.value / columnCount(); }
    std::size_t columnOf(CellId cell) const { return cell.value % columnCount(); }

    /// One or two.
    std::vector<const Axis*> axes() const;
    /// Null if there is none.
    const Axis* axisNamed(std::string_view name) const;
    /// These two take one of its own axes.
    std::size_t indexOn(const Axis& axis, CellId cell) const { return &axis == &rows ? rowOf(cell) : columnOf(cell); }
    CellId movedOn(const Axis& axis, CellId cell, std::size_t index) const
    {
        return &axis == &rows ? cellAt(index, columnOf(cell)) : cellAt(rowOf(cell), index);
    }

    bool isCurve() const { return columns.name.empty(); }
    /// Whether it is level against threshold.
    bool isOfKnobs() const { return rows.name == "level" && columns.name == "threshold"; }
    bool isScenario() const { return rows.kind == SettingKind::Scenario || columns.kind == SettingKind::Scenario; }
    /// Whether its cells may have different modules, or different targets.
    bool changesModule() const { return std::min(rows.stage, columns.stage) <= Stage::Lower; }
    /// Whether its cells differ in their knobs alone.
    bool changesOnlyKnobs() const { return rows.stage == Stage::Plan && columns.stage == Stage::Plan; }

    Point pointOf(CellId cell) const;
    /// No valid id if it has no such cell. The order of the assignments does not matter.
    CellId cellWith(const Point& point) const;
    /// "(2560, 1.3)" of the knobs, and otherwise "(batch=8, target=trn2)".
    std::string labelOf(CellId cell) const;

    bool operator==(const Grid&) const = default;
};

/// The values that both have, in the first one's order. It is empty unless their axes are the same settings.
Grid commonGrid(const Grid& first, const Grid& second);

/// With file names in place of the paths of targets, as a record keeps it.
Grid withoutPaths(Grid grid);

} // namespace pga
