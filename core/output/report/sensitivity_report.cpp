#include "core/output/report/sensitivity_report.h"

#include "core/explore/sweep/summary.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

#include <map>

namespace pga {

std::string sensitivityText(const Sensitivity& sensitivity, const SweepResult& result)
{
    // Of the cells that share a plan, this one takes the wins.
    std::map<PlanKey, CellId> leaders;
    for (const CellId id : result.grid.cells()) {
        const Cell& cell = *result.cells[id];
        CellId& leader = leaders[cell.plan];
        if (cell.score.feasible() && (!leader.valid() || isBetter(cell, *result.cells[leader], result.goal)))
            leader = id;
    }

    std::vector<std::vector<std::string>> rows{{"cell", "min cycles", "median", "max", "spread", "wins", ""}};
    for (const CellId id : result.grid.cells()) {
        const Cell& cell = *result.cells[id];
        const Spread& spread = sensitivity.cells[id];
        const CellId leader = result.grid.changesModule() ? id : leaders[cell.plan];
        std::string remark = cell.score.feasible() ? "" : "infeasible";
        if (leader.valid() && leader != id)
            remark = "same plan as " + result.labelOf(leader);
        rows.push_back({result.labelOf(id), std::to_string(spread.least.value), std::to_string(spread.median.value),
                        std::to_string(spread.most.value), fmt::format("{:.2f}%", spread.width() * 100),
                        std::to_string(spread.wins), remark});
    }
    return fmt::format("Sensitivity test, schedules 1 to {}\n{}\n{}", sensitivity.schedules, tableText(rows, "lrrrrrl"),
                       notesText(sensitivityNotes(sensitivity, result)));
}

void writeSensitivity(JsonWriter& json, const Sensitivity& sensitivity, const SweepResult& result)
{
    writeSensitivityMembers(json.beginObject(), sensitivity, result);
    json.key("notes").beginArray();
    for (const std::string& note : sensitivityNotes(sensitivity, result))
        json.value(note);
    json.endArray().endObject();
}

} // namespace pga
