#include "core/output/report/csv_report.h"

#include "core/base/support/printable.h"
#include "core/explore/record/measures.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/sweep/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pga {
std::string csvText(std::string_view text)
{
    std::string field = printable(text);
    // Spreadsheets evaluate what starts like a formula, even in quotes, and some pass over spaces first.
    const std::size_t start = field.find_first_not_of(' ');
    if (start != std::string::npos && std::string_view("=+-@").find(field[start]) != std::string_view::npos)
        field.insert(0, "'");
    std::string quoted = "\"";
    for (const char c : field)
        quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

std::string csvWarnings(const std::vector<std::string>& warnings)
{
    return csvText(fmt::to_string(fmt::join(warnings, " | ")));
}

std::string axisHeadings(const Grid& grid)
{
    std::string headings;
    for (const Axis* axis : grid.axes()) {
        // The knobs and the target have their columns already.
        if (axis->stage != Stage::Plan)
            headings += ',' + (axis->name == "target" ? "target_value" : csvText(axis->name));
    }
    return headings;
}

std::string axisFields(const Grid& grid, CellId cell)
{
    std::string fields;
    for (const Axis* axis : grid.axes()) {
        const std::string value = cell.valid() ? axis->labelAt(grid.indexOn(*axis, cell)) : "";
        if (axis->stage != Stage::Plan)
            fields += ',' + (value.find_first_not_of("0123456789.") == std::string::npos ? value : csvText(value));
    }
    return fields;
}

std::string gridCsv(const SweepResult& result, std::string_view moduleName, const Overview& overview)
{
    const Premises premises = premisesWithCellsOf(overview, result);
    const std::string loading = csvText(flagsOf({.load = premises.settings.load}));
    const std::string lastFields = csvText(flagsOf(premises.settings)) + "," + csvWarnings(premises.warnings);
    // Sheets count columns, so a new measure goes after those that are released.
    const std::vector<const Measure*> measures = measuresFor(Measure::Csv);
    const auto firstLate = std::ranges::find(measures, "peak_hbm", &Measure::key);
    const auto fieldsOf = [&](const auto& textOf, const std::string& between) {
        std::string fields;
        for (auto measure = measures.begin(); measure != measures.end(); ++measure)
            fields += (measure == firstLate ? between + "," : "") + textOf(**measure) + ",";
        return fields;
    };
    const auto keyOf = [](const Measure& measure) { return std::string(measure.key); };
    std::string csv = "module,target,role,level,threshold," + fieldsOf(keyOf, "reason,loading") + "settings,warnings"
        + axisHeadings(result.grid) + "\r\n";

    const auto addRow = [&](std::string_view role, const Cell& cell, Measure::Part last, CellId id) {
        const bool hasKnobs = last == Measure::Part::Cell && cell.knobs.areSet();
        csv += fmt::format("{},{},{},", csvText(moduleName),
                           csvText((cell.overview ? *cell.overview : overview).targetName()), role);
        csv += hasKnobs ? fmt::format("{},{},", cell.knobs.level.value, cell.knobs.threshold.factor()) : ",,";
        const auto textOf = [&](const Measure& measure) {
            return measure.source.part <= last ? measure.textIn(cell) : "";
        };
        csv += fieldsOf(textOf, csvText(cell.score.reason) + "," + loading) + lastFields + axisFields(result.grid, id)
            + "\r\n";
    };
    const auto addCell = [&](std::string_view role, const std::optional<Cell>& cell, CellId id) {
        if (cell)
            addRow(role, *cell, Measure::Part::Cell, id);
    };
    if (result.baseline)
        addRow("baseline", {.score = *result.baseline}, Measure::Part::Score, {});
    addCell("stock", result.stock, result.stockId);
    if (const CellId winner = winnerOf(result); winner.valid())
        addCell("best", result.cells[winner], winner);
    for (const CellId id : result.grid.cells())
        addCell("cell", result.cells[id], id);
    return csv;
}

} // namespace pga
