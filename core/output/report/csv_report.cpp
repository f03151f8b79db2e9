#include "core/output/report/csv_report.h"

#include "core/base/support/printable.h"
#include "core/output/report/measures.h"

#include <fmt/core.h>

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

std::string gridCsv(const SweepResult& result, std::string_view moduleName, const Overview& overview)
{
    std::string loading = overview.loading;
    if (overview.isByParts())
        loading += loading.empty() ? "--parts" : " --parts";
    const std::vector<const Measure*> measures = measuresFor(Measure::Csv);
    std::string csv = "module,target,role,level,threshold,";
    for (const Measure* measure : measures)
        csv.append(measure->key).append(",");
    csv += "reason,loading\r\n";

    const auto addRow = [&](std::string_view role, const Cell& cell, Measure::Part last) {
        const bool hasKnobs = last == Measure::Part::Cell;
        csv += fmt::format("{},{},{},", csvText(moduleName), csvText(overview.targetName), role);
        csv += hasKnobs ? fmt::format("{},{},", cell.knobs.level.value, cell.knobs.threshold.factor()) : ",,";
        for (const Measure* measure : measures)
            csv += (measure->source.part <= last ? measure->textIn(cell) : "") + ",";
        csv += csvText(cell.score.reason) + "," + csvText(loading) + "\r\n";
    };
    const auto addCell = [&](std::string_view role, const std::optional<Cell>& cell) {
        if (cell)
            addRow(role, *cell, Measure::Part::Cell);
    };
    if (result.baseline)
        addRow("baseline", {.score = *result.baseline}, Measure::Part::Score);
    addCell("stock", result.stock);
    if (const CellId winner = winnerOf(result); winner.valid())
        addCell("best", result.cells[winner]);
    for (const std::optional<Cell>& cell : result.cells)
        addCell("cell", cell);
    return csv;
}

} // namespace pga
