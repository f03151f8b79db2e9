#include "core/explore/record/members.h"
#include "core/explore/record/record_file.h"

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

void writeFigures(JsonWriter& json, const Cell& cell, Measure::Part part)
{
    for (const Measure* measure : recordedMeasures(part))
        json.member(measure->key, measure->valueIn(cell));
    if (part == Measure::Part::Score && !cell.score.feasible())
        json.member("reason", cell.score.reason);
    if (part == Measure::Part::Score && !cell.score.partCycles.empty())
        json.member("part_cycles", cell.score.partCycles);
}

void writeRecordedCell(JsonWriter& json, const Cell& cell)
{
    writeKnobMembers(json.beginObject(), cell.knobs);
    writeFigures(json, cell, Measure::Part::Score);
    writeFigures(json.member("plan", cell.plan), cell, Measure::Part::Cell);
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
        json.member("names", group.names).endObject();
    });
}

} // namespace

std::string recordText(const Record& record)
{
    // A line for each setting and each cell, so that a record under version control shows what changed.
    JsonWriter json(2);
    json.beginObject().member("format", recordFormatName).member("format_version", recordFormatVersion);
    json.member("model_version", record.modelVersion).member("input_sha256", record.inputSha256);
    json.member("target", record.settings().target).member("target_sha256", record.target.sha256);
    json.member("target_is_built_in", record.target.isBuiltin);
    if (record.target.coversProse)
        json.member("target_sha256_covers_prose", true);
    writePremiseMembers(json, record.overview.premises);
    json.key("module").beginObject().member("instructions", record.overview.stats.instructions);
    json.member("tensors", record.overview.stats.tensors).member("macs", record.overview.stats.macs);
    json.member("io_bytes", record.overview.stats.ioBytes).member("lowered", record.overview.isLowered);
    writeApproximatedOperators(json.member("name", record.modelName).key("approximated"), record.overview.stats);
    json.member("cut_bytes", record.overview.cutBytes).endObject();
    writeRecordedParts(json, record);
    if (record.winner) {
        writeKnobMembers(json.key("best").beginObject(), record.winner->knobs);
        json.member("applied", adviceNames[record.winner->applied]);
        json.member("module_sha256", record.winner->moduleSha256()).endObject();
    } else {
        json.key("best").null();
    }
    writeFigures(json.key("baseline").beginObject(), {.score = *record.result.baseline}, Measure::Part::Score);
    writeRecordedCell(json.endObject().key("stock"), *record.result.stock);
    writeList(json, "cells", record.result.cells,
              [&](const std::optional<Cell>& cell) { writeRecordedCell(json, *cell); });
    if (record.sensitivity) {
        writeSensitivityMembers(json.key("sensitivity").beginObject(), *record.sensitivity, record.result.grid);
        json.endObject();
    }
    writePlans(json, record.plans);
    return json.endObject().take();
}

} // namespace pga
