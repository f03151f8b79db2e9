#include "core/output/record/record_file.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/parts_report.h"
#include "core/output/report/sensitivity_report.h"

namespace pga {
namespace {

template <typename Values, typename Write>
void writeList(JsonWriter& json, std::string_view key, const Values& values, const Write& write)
{
    json.key(key).beginArray();
    for (const auto& value : values)
        write(value);
    json.endArray();
}

template <typename Values>
void writeList(JsonWriter& json, std::string_view key, const Values& values)
{
    writeList(json, key, values, [&](const auto& value) { json.value(value); });
}

void writeSettings(JsonWriter& json, const SweepSettings& settings)
{
    const auto& [load, target, schedule, limits, grid, objective] = settings;
    json.key("settings").beginObject();
    writeList(json, "levels", grid.levels);
    writeList(json, "thresholds", grid.thresholds, [&](Threshold threshold) { json.value(threshold.factor()); });
    json.member("budget", limits.budget);
    writeList(json, "skip", limits.skip);
    json.member("objective", objectiveNames[objective]).member("schedule", schedule);

    json.key("dim").beginObject();
    for (const auto& [name, size] : load.dimensions)
        json.member(name, size);
    json.endObject().member("dtype", load.floatType ? std::optional(nameOf(*load.floatType)) : std::nullopt);
    if (load.autoCast != AutoCast::None)
        json.member("auto_cast", nameOf(load.autoCast));
    if (load.operators)
        writeList(json, "ops", std::array{load.operators->first, load.operators->last});
    else
        json.key("ops").null();
    json.member("function", load.function.empty() ? std::nullopt : std::optional(load.function));
    if (!load.part.empty())
        json.member("part", load.part);
    json.endObject();
}

void writeFigures(JsonWriter& json, const Record& record, const Cell& cell, Measure::Part part)
{
    for (const Measure* measure : recordedMeasures(record, part))
        json.member(measure->key, measure->valueIn(cell));
    if (part == Measure::Part::Score && !cell.score.feasible())
        json.member("reason", cell.score.reason);
    if (part == Measure::Part::Score && !cell.score.partCycles.empty())
        writeList(json, "part_cycles", cell.score.partCycles);
}

void writeRecordedCell(JsonWriter& json, const Record& record, const Cell& cell)
{
    writeKnobMembers(json.beginObject(), cell.knobs);
    writeFigures(json, record, cell, Measure::Part::Score);
    writeFigures(json.member("plan", cell.plan), record, cell, Measure::Part::Cell);
    json.endObject();
}

void writeRecordedParts(JsonWriter& json, const Record& record)
{
    writeList(json, "parts", record.overview.parts.ids(), [&](PartId id) {
        writeOutlineMembers(json.beginObject(), record.overview.parts[id]);
        if (record.winner)
            json.member("module_sha256", record.winner->partSha256[id]);
        json.endObject();
    });
}

void writePlans(JsonWriter& json, const PlanTable& plans)
{
    json.member("plans", plans.planCount);
    writeList(json, "cuts", plans.cuts, [&](const Cut& cut) {
        json.beginObject().member("pieces", cut.pieces).member("duplication", cut.duplication);
        json.member("largest_piece", cut.largestPiece).endObject();
    });
    writeList(json, "tensors", plans.groups, [&](const TensorGroup& group) {
        writeList(json.beginObject(), "cut_by_plan", group.cuts,
                  [&](CutId cut) { json.value(cut.valid() ? std::optional(cut.value) : std::nullopt); });
        writeList(json, "names", group.names);
        json.endObject();
    });
}

} // namespace

std::string recordText(const Record& record)
{
    // A line for each setting and each cell, so that a record under version control shows what changed.
    JsonWriter json(2);
    json.beginObject().member("format", recordFormatName).member("format_version", record.formatVersion);
    json.member("model_version", record.modelVersion).member("input_sha256", record.inputSha256);
    json.member("target", record.settings.target).member("target_sha256", record.target.sha256);
    if (record.formatVersion >= 2)
        json.member("target_is_built_in", record.target.isBuiltin);
    writeSettings(json, record.settings);
    json.key("module").beginObject().member("instructions", record.overview.stats.instructions);
    json.member("tensors", record.overview.stats.tensors).member("macs", record.overview.stats.macs);
    json.member("io_bytes", record.overview.stats.ioBytes).member("lowered", record.overview.isLowered);
    if (record.formatVersion >= 2)
        writeApproximatedOperators(json.member("name", record.modelName).key("approximated"), record.overview.stats);
    if (record.overview.isByParts())
        json.member("cut_bytes", record.overview.cutBytes);
    json.endObject();
    if (record.overview.isByParts())
        writeRecordedParts(json, record);

    if (record.winner) {
        writeKnobMembers(json.key("best").beginObject(), record.winner->knobs);
        json.member("module_sha256", record.winner->moduleSha256).endObject();
    } else {
        json.key("best").null();
    }
    writeFigures(json.key("baseline").beginObject(), record, {.score = *record.result.baseline}, Measure::Part::Score);
    writeRecordedCell(json.endObject().key("stock"), record, *record.result.stock);
    writeList(json, "cells", record.result.cells,
              [&](const std::optional<Cell>& cell) { writeRecordedCell(json, record, *cell); });
    if (record.sensitivity) {
        writeSensitivityMembers(json.key("sensitivity").beginObject(), *record.sensitivity, record.result.grid);
        json.endObject();
    }
    writePlans(json, record.plans);
    return json.endObject().take();
}

} // namespace pga
