#include "core/output/report/json_report.h"

#include "core/base/support/printable.h"
#include "core/explore/record/measures.h"
#include "core/explore/settings/settings_text.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/parts_report.h"

namespace pga {
namespace {

void writeIndices(JsonWriter& json, const std::vector<CellId>& cells)
{
    json.beginArray();
    for (const CellId cell : cells)
        json.value(std::size_t{cell.value});
    json.endArray();
}

void writeMeasures(JsonWriter& json, const Cell& cell, Measure::Part last)
{
    for (const Measure* measure : measuresFor(Measure::Json)) {
        if (measure->source.part <= last)
            json.member(measure->key, measure->valueIn(cell));
    }
    if (!cell.score.feasible())
        json.member("reason", cell.score.reason);
}

void writeModuleMember(JsonWriter& json, const ModuleStats& stats)
{
    json.key("module").beginObject().member("instructions", stats.instructions).member("tensors", stats.tensors);
    json.member("macs", stats.macs).member("io_bytes", stats.ioBytes);
    if (stats.items > 0)
        json.member("items", stats.items);
    json.endObject();
}

void writeBoundMembers(JsonWriter& json, const Overview& overview)
{
    if (const std::optional<LowerBound>& bound = overview.lowerBound)
        json.key("lower_bound")
            .beginObject()
            .member("cycles", bound->cycles())
            .member("limit", bound->limit())
            .endObject();
    if (const std::optional<Roofline>& roofline = overview.roofline) {
        json.key("roofline").beginObject().member("cycles", roofline->cycles());
        json.member("limit", roofline->limit()).endObject();
    }
}

void writeOutcomeMembers(JsonWriter& json, const Overview& overview, const SweepResult& result)
{
    json.member("objective", objectiveNames[result.goal.ranksBy()]);
    writeAxesMember(json, result.grid);
    writeScore(json.key("baseline"), result.baseline);
    writeCell(json.key("stock"), result.stock);
    json.key("cells").beginArray();
    for (const CellId id : result.grid.cells())
        writeGridCell(json, result, id);
    writeGridCell(json.endArray().key("best"), result, winnerOf(result));
    writeAdviceMember(json, adviceOf(result));
    writeIndices(json.key("near_ties"), nearTiesOf(result));
    writeIndices(json.key("pareto_front"), paretoFrontOf(result));

    writeApproximation(json, leadingOverviewOf(result, overview).stats, winningScoreOf(result));
    writeSummaryMembers(json, summarize(result, overview));
}

} // namespace

void writeAdviceMember(JsonWriter& json, std::optional<Advice> advice)
{
    json.member("advice", advice ? std::optional(adviceNames[*advice]) : std::nullopt);
}

void writeSummaryMembers(JsonWriter& json, const Summary& summary)
{
    json.member("headline", summary.headline).key("notes").beginArray();
    for (const std::vector<std::string>* notes : {&summary.findings, &summary.caveats}) {
        for (const std::string& note : *notes)
            json.value(note);
    }
    json.endArray();
}

void writeScoreMembers(JsonWriter& json, const Score& score)
{
    writeMeasures(json, {.score = score}, Measure::Part::Score);
}

void writeCellMembers(JsonWriter& json, const Cell& cell)
{
    writeKnobMembers(json, cell.knobs);
    writeMeasures(json, cell, Measure::Part::Cell);
}

void writeOverviewMembers(JsonWriter& json, const Overview& overview)
{
    writeModuleMember(json, overview.stats);
    json.member("target", overview.targetName()).member("loading", loadingTextOf(overview.premises.settings.load));
    writeBoundMembers(json, overview);
}

void writeDistance(JsonWriter& json, const Overview& overview, const Score& score)
{
    if (const std::optional<double> distance = distanceFromBound(score, overview.boundCycles()))
        json.value(*distance);
    else
        json.null();
}

void writeSweepMembers(JsonWriter& json, const Overview& overview, const SweepResult& result)
{
    writeOverviewMembers(json, overview);
    writeOutcomeMembers(json, overview, result);
    writePartsMember(json, leadingOverviewOf(result, overview), winningScoreOf(result));
    const auto writeFor = [&](const std::optional<Cell>& cell) {
        if (cell)
            writeDistance(json, cell->overview ? *cell->overview : overview, cell->score);
        else
            json.null();
    };
    json.key("over_bound").beginObject().key("baseline");
    writeFor(result.baseline ? std::optional(Cell{.score = *result.baseline}) : std::nullopt);
    json.key("stock");
    writeFor(result.stock);
    json.key("cells").beginArray();
    std::ranges::for_each(result.cells, writeFor);
    json.endArray().key("best");
    const CellId winner = winnerOf(result);
    writeFor(winner.valid() ? result.cells[winner] : std::nullopt);
    json.endObject();
}

void writeScore(JsonWriter& json, const std::optional<Score>& score)
{
    if (!score) {
        json.null();
        return;
    }
    writeScoreMembers(json.beginObject(), *score);
    json.endObject();
}

void writeCell(JsonWriter& json, const std::optional<Cell>& cell)
{
    if (!cell) {
        json.null();
        return;
    }
    writeCellMembers(json.beginObject(), *cell);
    json.endObject();
}

void writeGridCell(JsonWriter& json, const SweepResult& result, CellId id)
{
    if (!id.valid() || !result.cells[id]) {
        json.null();
        return;
    }
    const Cell& cell = *result.cells[id];
    writeCellMembers(json.beginObject(), cell);
    if (!result.grid.isOfKnobs())
        writePointMember(json, result.grid.pointOf(id));
    if (result.grid.changesModule() && cell.overview) {
        writeModuleMember(json, cell.overview->stats);
        writeBoundMembers(json.member("by_parts", cell.overview->isByParts()), *cell.overview);
    }
    json.endObject();
}

std::string jsonReport(const std::function<void(JsonWriter&)>& writeMembers)
{
    JsonWriter json(2);
    writeMembers(json.beginObject());
    return printableJson(json.endObject().take());
}

} // namespace pga
