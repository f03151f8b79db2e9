#include "core/explore/settings/grid.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

namespace pga {

Point pointOf(Knobs knobs)
{
    if (!knobs.areSet())
        return {};
    return {{"level", std::to_string(knobs.level.value)}, {"threshold", fmt::to_string(knobs.threshold.factor())}};
}

std::string Axis::labelAt(std::size_t index) const
{
    return name == "target" ? std::filesystem::path(values[index]).filename().string() : values[index];
}

Grid Grid::standard()
{
    std::vector<Bytes> levels;
    std::vector<Threshold> thresholds;
    for (std::int64_t step = 0; step < 8; ++step) {
        levels.emplace_back(2560 * (step + 1));
        thresholds.push_back({105 + 25 * step});
    }
    return ofKnobs(levels, thresholds);
}

Grid Grid::ofKnobs(const std::vector<Bytes>& levels, const std::vector<Threshold>& thresholds)
{
    Grid grid{{"level"}, {"threshold"}};
    for (const Bytes level : levels)
        grid.rows.values.push_back(std::to_string(level.value));
    for (const Threshold threshold : thresholds)
        grid.columns.values.push_back(fmt::to_string(threshold.factor()));
    return grid;
}

std::vector<const Axis*> Grid::axes() const
{
    return isCurve() ? std::vector{&rows} : std::vector{&rows, &columns};
}

const Axis* Grid::axisNamed(std::string_view name) const
{
    if (rows.name == name)
        return &rows;
    return columns.name == name ? &columns : nullptr;
}

Point Grid::pointOf(CellId cell) const
{
    Point point;
    for (const Axis* axis : axes())
        point.push_back({axis->name, axis->values[indexOn(*axis, cell)]});
    return point;
}

CellId Grid::cellWith(const Point& point) const
{
    if (point.size() != axes().size())
        return {};
    CellId cell(0);
    for (const auto& [name, value] : point) {
        const Axis* axis = axisNamed(name);
        if (axis == nullptr || std::ranges::count(axis->values, value) == 0)
            return {};
        cell = movedOn(*axis, cell,
                       static_cast<std::size_t>(std::ranges::find(axis->values, value) - axis->values.begin()));
    }
    return cell;
}

std::string Grid::labelOf(CellId cell) const
{
    std::vector<std::string> parts;
    for (const Axis* axis : axes())
        parts.push_back((isOfKnobs() ? "" : axis->name + '=') + axis->labelAt(indexOn(*axis, cell)));
    return fmt::format("({})", fmt::join(parts, ", "));
}

Grid commonGrid(const Grid& first, const Grid& second)
{
    Grid common = first;
    for (Axis* axis : {&common.rows, &common.columns}) {
        const Axis* other = first.isCurve() == second.isCurve() ? second.axisNamed(axis->name) : nullptr;
        std::erase_if(axis->values, [&](const std::string& value) {
            return other == nullptr || std::ranges::count(other->values, value) == 0;
        });
    }
    return common;
}

Grid withoutPaths(Grid grid)
{
    for (Axis* axis : {&grid.rows, &grid.columns}) {
        for (std::size_t index = 0; index < axis->values.size(); ++index)
            axis->values[index] = axis->labelAt(index);
    }
    return grid;
}

} // namespace pga
