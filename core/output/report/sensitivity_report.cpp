#include "core/output/report/sensitivity_report.h"

#include "core/explore/sweep/summary.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

#include <fmt/core.h>

#include <map>

namespace pga {

std::string sensitivityText(const Sensitivity& sensitivity, const SweepResult& result)
{
    // Of the cells that share a plan, this one takes the wins.
    std::map<PlanKey, const Cell*> leaders;
    for (const std::optional<Cell>& cell : result.cells) {
        const Cell*& leader = leaders[cell->plan];
        if (cell->score.feasible() && (!leader || isBetter(*cell, *leader, result.objective)))
            leader = &*cell;
    }

    std::vector<std::vector<std::string>> rows{{"cell", "min cycles", "median", "max", "spread", "wins", ""}};
    for (const CellId id : result.grid.cells()) {
        const Cell& cell = *result.cells[id];
        const Spread& spread = sensitivity.cells[id];
        const Cell* leader = leaders[cell.plan];
        std::string remark = leader ? "" : "infeasible";
        if (leader && leader != &cell)
            remark = "same plan as " + pairText(leader->knobs);
        rows.push_back({pairText(cell.knobs), std::to_string(spread.least.value), std::to_string(spread.median.value),
                        std::to_string(spread.most.value), fmt::format("{:.2f}%", spread.width() * 100),
                        std::to_string(spread.wins), remark});
    }
    return fmt::format("Sensitivity test, schedules 1 to {}\n{}\n{}", sensitivity.schedules, tableText(rows, "lrrrrrl"),
                       notesText(sensitivityNotes(sensitivity, result)));
}

void writeSensitivity(JsonWriter& json, const Sensitivity& sensitivity, const SweepResult& result)
{
    writeSensitivityMembers(json.beginObject(), sensitivity, result.grid);
    json.key("notes").beginArray();
    for (const std::string& note : sensitivityNotes(sensitivity, result))
        json.value(note);
    json.endArray().endObject();
}

} // namespace pga
