#include "core/explore/sweep/grid.h"

#include <algorithm>
#include <set>

namespace pga {
namespace {

/// Values `a` to `b` of an axis with each step cut into equal parts, for about as many values as the standard grid's.
/// The old values stay, and so do their scores.
template <typename Value>
std::vector<Value> refinedAxis(const std::vector<Value>& values, std::size_t a, std::size_t b,
                               std::int64_t Value::* number)
{
    const auto [first, last] = std::minmax(a, b);
    const std::int64_t parts =
        std::max<std::int64_t>(2, 8 / std::max<std::int64_t>(1, static_cast<std::int64_t>(last - first)));
    std::set<Value> refined{values[first]};
    for (std::size_t index = first; index < last; ++index) {
        const std::int64_t from = values[index].*number;
        for (std::int64_t part = 1; part <= parts; ++part)
            refined.insert(Value{from + (values[index + 1].*number - from) * part / parts});
    }
    return {refined.begin(), refined.end()};
}

} // namespace

Grid refinedGrid(const Grid& grid, CellId from, CellId to)
{
    return {
        refinedAxis(grid.levels, grid.levelIndexOf(from), grid.levelIndexOf(to), &Bytes::value),
        refinedAxis(grid.thresholds, grid.thresholdIndexOf(from), grid.thresholdIndexOf(to), &Threshold::hundredths)};
}

Grid refinedAround(const Grid& grid, CellId cell)
{
    const std::size_t level = grid.levelIndexOf(cell);
    const std::size_t threshold = grid.thresholdIndexOf(cell);
    const auto below = [](std::size_t index) { return std::max<std::size_t>(index, 1) - 1; };
    return refinedGrid(
        grid, grid.cellAt(below(level), below(threshold)),
        grid.cellAt(std::min(level + 1, grid.levels.size() - 1), std::min(threshold + 1, grid.thresholds.size() - 1)));
}

CellId cellWith(const Grid& grid, Knobs knobs)
{
    const auto level = std::ranges::equal_range(grid.levels, knobs.level);
    const auto threshold = std::ranges::equal_range(grid.thresholds, knobs.threshold);
    if (level.empty() || threshold.empty())
        return {};
    return grid.cellAt(static_cast<std::size_t>(level.begin() - grid.levels.begin()),
                       static_cast<std::size_t>(threshold.begin() - grid.thresholds.begin()));
}

} // namespace pga
