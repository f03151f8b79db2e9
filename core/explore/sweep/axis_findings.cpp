#include "core/explore/sweep/axis_findings.h"

#include "core/explore/settings/setting_table.h"

#include <fmt/format.h>

namespace pga {

namespace {

bool isAtEndOf(const Axis& axis, const Grid& grid, CellId cell)
{
    const std::size_t index = grid.indexOn(axis, cell);
    return axis.values.size() > 1 && (index == 0 || index + 1 == axis.values.size()) && settingOf(axis).isNumeric;
}

} // namespace

bool isOnEdge(const Grid& grid, CellId cell)
{
    return std::ranges::any_of(grid.axes(), [&](const Axis* axis) { return isAtEndOf(*axis, grid, cell); });
}

bool isIdle(const Grid& grid, const Axis& axis, const std::function<bool(CellId, CellId)>& same)
{
    bool isAlike = true;
    for (const CellId id : grid.cells())
        isAlike = isAlike && same(id, grid.movedOn(axis, id, 0));
    return isAlike;
}

void addAxisFindings(const Grid& grid, CellId best, std::string_view bestName, const Idleness& idleness,
                     std::vector<std::string>& findings)
{
    std::string edges;
    for (const Axis* axis : grid.axes()) {
        const std::string& name = axis->name;
        if (axis->values.size() == 1)
            continue;
        if (const std::optional<std::string> rest = idleness(*axis))
            findings.push_back(
                fmt::format("The {}{} changes nothing{}.", axis->stage == Stage::Lower ? "setting " : "", name, *rest));
        else if (best.valid() && isAtEndOf(*axis, grid, best))
            edges += fmt::format("{}{} {}", edges.empty() ? "" : ", ",
                                 grid.indexOn(*axis, best) == 0 ? "lowest" : "highest", name);
    }
    if (!edges.empty())
        findings.push_back(
            fmt::format("{} is on the grid's edge ({}), so a better setting may lie beyond it.", bestName, edges));
}

} // namespace pga
