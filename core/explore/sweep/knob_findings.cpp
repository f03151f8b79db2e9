#include "core/explore/sweep/knob_findings.h"

#include <fmt/core.h>

namespace pga {

bool isIdle(const Grid& grid, Knob knob, const std::function<bool(CellId, CellId)>& same)
{
    bool isAlike = true;
    for (const CellId id : grid.cells()) {
        const CellId lowest =
            knob == Knob::Level ? grid.cellAt(0, grid.thresholdIndexOf(id)) : grid.cellAt(grid.levelIndexOf(id), 0);
        isAlike = isAlike && same(id, lowest);
    }
    return isAlike;
}

void addKnobFindings(const Grid& grid, CellId best, std::string_view bestName, const Idleness& idleness,
                     std::vector<std::string>& findings)
{
    std::string edges;
    for (const Knob knob : {Knob::Level, Knob::Threshold}) {
        const std::string_view name = knob == Knob::Level ? "level" : "threshold";
        const std::size_t count = knob == Knob::Level ? grid.levels.size() : grid.thresholds.size();
        const std::size_t index = knob == Knob::Level ? grid.levelIndexOf(best) : grid.thresholdIndexOf(best);
        if (count == 1)
            continue;
        if (const std::optional<std::string> rest = idleness(knob))
            findings.push_back(fmt::format("The {} changes nothing{}.", name, *rest));
        else if (index == 0 || index + 1 == count)
            edges += fmt::format("{}{} {}", edges.empty() ? "" : ", ", index == 0 ? "lowest" : "highest", name);
    }
    if (!edges.empty())
        findings.push_back(
            fmt::format("{} is on the grid's edge ({}), so a better setting may lie beyond it.", bestName, edges));
}

} // namespace pga
