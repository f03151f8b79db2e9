#include "core/output/report/suite_report.h"

#include "core/base/support/figures.h"
#include "core/base/support/printable.h"
#include "core/explore/evaluate/combination.h"
#include "core/explore/record/measures.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/suite/suite_summary.h"
#include "core/explore/sweep/scenario.h"
#include "core/output/report/csv_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

#include <set>

namespace pga {
namespace {

using Rows = std::vector<std::vector<std::string>>;

void writeSuiteCell(JsonWriter& json, const Grid& grid, const SuiteCells& cells, CellId id)
{
    const SuiteCell& cell = cells[id];
    writeKnobMembers(json.beginObject(), cell.knobs);
    if (!grid.isOfKnobs())
        writePointMember(json, grid.pointOf(id));
    json.member("geometric_mean", cell.geometricMean).member("worst", cell.worst);
    json.member("worst_module", cell.worstModule).member("throughput", cell.throughput).endObject();
}

void writeSuiteModule(JsonWriter& json, const SuiteResult& result, const SuiteModule& module, CellId shared)
{
    json.beginObject().member("name", result.nameOf(module));
    const ModuleOutcome* outcome = module.outcome.get();
    json.key("best");
    if (outcome == nullptr) {
        json.null();
    } else {
        writeGridCell(json, outcome->result, outcome->bestId);
        json.member("target", outcome->premises.settings.target).member("by_parts", outcome->isByParts());
        json.member("stock_cycles", outcome->stock());
        json.member("shared_cycles", shared.valid() ? std::optional(outcome->cyclesIn(shared)) : std::nullopt);
        json.member("over_own_best", module.overOwnBest(shared));
        writeAdviceMember(json, adviceOf(outcome->result));
        writeSettingsMember(json, outcome->premises.settings);
    }
    if (!module.failure.empty())
        json.member("reason", module.failure);
    json.member("warnings", module.warnings).endObject();
}

std::string suiteMapText(std::string_view title, const Grid& grid, const SuiteCells& cells, double SuiteCell::* ratio)
{
    return mapText(title, grid, bestOf(cells),
                   [&](CellId id) { return cells[id].feasible() ? fmt::format("{:.3f}", cells[id].*ratio) : "-1"; });
}

std::string noteOn(const ModuleOutcome& outcome)
{
    if (!outcome.best->score.fitsHbm())
        return "does not fit in HBM";
    return outcome.isByParts() ? "by parts" : "";
}

std::string moduleTable(const SuiteResult& result, CellId shared)
{
    std::vector<std::string> failures;
    Rows chips{{"module", "target", "items/s a chip"}};
    std::set<std::string> targets;
    for (const SuiteModule& module : result.modules) {
        if (!module.counts()) {
            failures.push_back(result.nameOf(module) + ": " + module.failure);
            continue;
        }
        const ModuleOutcome& outcome = *module.outcome;
        targets.insert(outcome.premises.settings.target);
        chips.push_back({result.nameOf(module), outcome.premises.settings.target,
                         figure::plain((outcome.best ? outcome.best : outcome.result.stock)->score.itemsPerSecond())});
    }
    const Rows rows = moduleRowsOf(result, shared);
    return (rows.size() > 1 ? tableText(rows, result.canHaveBest() ? "lllrrrl" : "llr") + "\n" : "")
        + (targets.size() > 1 ? fmt::format("{}\n{}\n", perCoreNote, tableText(chips, "llr")) : "")
        + (failures.empty() ? "" : "Failed:\n" + notesText(failures) + "\n");
}

std::string moduleCsvRow(const SuiteResult& result, const SuiteModule& module, CellId shared)
{
    const ModuleOutcome* outcome = module.outcome.get();
    std::string figures = ",,,,,,,";
    if (outcome != nullptr && outcome->best) {
        const Cell& best = *outcome->best;
        const std::optional<double> cost = module.overOwnBest(shared);
        figures = fmt::format("{},{},,,{},{},{},{}", best.knobs.level.value, best.knobs.threshold.factor(),
                              best.score.cycles.value, best.score.timeUs(), outcome->stock().value,
                              cost ? fmt::to_string(*cost) : "");
    }
    return fmt::format("module,{},{},{},{},{},{},{},{},{}\r\n", csvText(result.nameOf(module)),
                       csvText(outcome ? outcome->premises.settings.target : ""), figures,
                       outcome ? fmt::to_string(outcome->isByParts()) : "",
                       csvText(module.isDone() ? module.failure : "not swept"),
                       outcome && outcome->best ? measureWithKey("fits_hbm").textIn(*outcome->best) : "",
                       csvText(outcome ? flagsOf(outcome->premises.settings) : ""), csvWarnings(module.warnings),
                       axisFields(result.grid(), outcome ? outcome->bestId : CellId()));
}

} // namespace

Rows moduleRowsOf(const SuiteResult& result, CellId shared)
{
    Rows rows{{"module", "target", "own winner", "latency", "against stock", "shared cell costs", ""}};
    if (!result.canHaveBest())
        rows = {{"module", "target", "stock latency"}};
    for (const SuiteModule& module : result.modules) {
        if (!module.counts())
            continue;
        const ModuleOutcome& outcome = *module.outcome;
        std::vector<std::string>& row =
            rows.emplace_back(std::vector{result.nameOf(module), outcome.premises.settings.target});
        if (!outcome.best) {
            if (result.canHaveBest())
                row.emplace_back("none");
            row.push_back(figure::duration(outcome.result.stock->score.latency()));
            continue;
        }
        const std::optional<double> cost = module.overOwnBest(shared);
        row.insert(row.end(),
                   {outcome.result.labelOf(outcome.bestId), figure::duration(outcome.best->score.latency()),
                    percentOverText(cyclesRatio(outcome.best->score.cycles, outcome.stock())),
                    cost ? percentOverText(*cost) : "", noteOn(outcome)});
    }
    return rows;
}

void writeSuiteMembers(JsonWriter& json, const SuiteResult& result)
{
    const SuiteCells cells = cellsOf(result);
    const CellId best = bestOf(cells);
    json.key("modules").beginArray();
    for (const SuiteModule& module : result.modules)
        writeSuiteModule(json, result, module, best);
    writeAxesMember(json.endArray(), result.grid());
    json.key("cells").beginArray();
    for (const CellId id : cells.ids())
        writeSuiteCell(json, result.grid(), cells, id);
    json.endArray().key("best");
    if (best.valid()) {
        writeSuiteCell(json, result.grid(), cells, best);
        const SuiteCell baseline = baselineOf(result);
        json.key("baseline")
            .beginObject()
            .member("geometric_mean", baseline.geometricMean)
            .member("worst", baseline.worst)
            .endObject();
    } else {
        json.null().key("baseline").null();
    }
    writeAdviceMember(json, adviceOf(result, cells));
    writePremiseMembers(json, {result.settings, result.allWarnings()});
    writeSummaryMembers(json, summarize(result, cells));
}

std::string suiteText(const SuiteResult& result)
{
    const SuiteCells cells = cellsOf(result);
    const Summary summary = summarize(result, cells);
    const std::string maps = cells.empty()
        ? ""
        : suiteMapText("Geometric mean of each module's cycles over its stock cell's (* is the best)", result.grid(),
                       cells, &SuiteCell::geometricMean)
            + suiteMapText("Worst case", result.grid(), cells, &SuiteCell::worst)
            + (result.grid().isScenario() ? suiteMapText("Geometric mean of the throughputs, likewise", result.grid(),
                                                         cells, &SuiteCell::throughput)
                                          : "");
    return maps + moduleTable(result, bestOf(cells))
        + printable("The suite is swept " + settingsPhrase(result.settings)) + ".\n" + printable(summary.headline)
        + "\n" + notesText(summary.findings) + notesText(summary.caveats);
}

std::string suiteCsv(const SuiteResult& result)
{
    std::string csv = "role,module,target,level,threshold,geometric_mean,worst,cycles,time_us,stock_cycles,over_own_"
                      "best,by_parts,reason,fits_hbm,settings,warnings,throughput"
        + axisHeadings(result.grid()) + "\r\n";
    const SuiteCells cells = cellsOf(result);
    const CellId best = bestOf(cells);
    const auto addCell = [&](std::string_view role, CellId id) {
        const SuiteCell& cell = cells[id];
        csv += fmt::format("{},{},,{},{},{},{},,,,,,,{},{},{},{}{}\r\n", role, csvText(cell.worstModule),
                           cell.knobs.level.value, cell.knobs.threshold.factor(), cell.geometricMean, cell.worst,
                           cell.misfits == 0, csvText(flagsOf(result.settings)), csvWarnings(result.warnings),
                           cell.throughput, axisFields(result.grid(), id));
    };
    if (best.valid())
        addCell("best", best);
    for (const CellId id : cells.ids())
        addCell("cell", id);
    for (const SuiteModule& module : result.modules)
        csv += moduleCsvRow(result, module, best);
    return csv;
}

} // namespace pga
