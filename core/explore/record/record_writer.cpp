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

void writeCellFigures(JsonWriter& json, const Cell& cell)
{
    writeKnobMembers(json, cell.knobs);
    writeFigures(json, cell, Measure::Part::Score);
    writeFigures(json.member("plan", cell.plan), cell, Measure::Part::Cell);
}

/// "module" and "parts". The winner's hashes go with the module that they are of.
void writeModuleMembers(JsonWriter& json, const Record& record, const Overview& overview, bool withHashes)
{
    json.key("module").beginObject().member("instructions", overview.stats.instructions);
    json.member("tensors", overview.stats.tensors).member("macs", overview.stats.macs);
    json.member("io_bytes", overview.stats.ioBytes).member("lowered", overview.isLowered);
    writeApproximatedOperators(json.member("name", record.modelName).key("approximated"), overview.stats);
    json.member("cut_bytes", overview.cutBytes).endObject();
    writeList(json, "parts", overview.parts.ids(), [&](PartId id) {
        writeOutlineMembers(json.beginObject(), overview.parts[id]);
        if (withHashes)
            json.member("module_sha256", record.winner->partSha256[id]);
        json.endObject();
    });
}

void writeRecordedCell(JsonWriter& json, const Record& record, CellId id)
{
    const Grid& grid = record.result.grid;
    const Cell& cell = *record.result.cells[id];
    json.beginObject();
    if (!grid.isOfKnobs())
        writePointMember(json, grid.pointOf(id));
    writeCellFigures(json, cell);
    if (grid.changesModule() && cell.overview) {
        writeModuleMembers(json, record, *cell.overview, record.hashesOwnModule() && id == record.winner->cell);
        json.member("target", cell.overview->targetName()).member("warnings", cell.overview->premises.warnings);
    }
    json.endObject();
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

/// Causes and lanes that take none of its time are left out.
void writeOperatorTime(JsonWriter& json, const OperatorTime& time)
{
    json.beginObject().member("name", time.name).member("type", time.type).member("scope", time.scope);
    json.member("cycles", time.cycles).key("causes").beginObject();
    for (const Cause cause : allCauses) {
        if (time.by[cause] > Cycles())
            json.member(causeKeys[cause], time.by[cause]);
    }
    json.endObject().key("lanes").beginObject();
    for (std::size_t lane = 0; lane < laneCount; ++lane) {
        if (time.on[lane] > Cycles())
            json.member(nameOf(static_cast<Lane>(lane)), time.on[lane]);
    }
    json.endObject().endObject();
}

} // namespace

std::string recordText(const Record& record)
{
    // A line for each setting and each cell, so that a record under version control shows what changed.
    JsonWriter json(2);
    json.beginObject().member("format", recordFormatName).member("format_version", recordFormatVersion);
    json.member("model_version", record.modelVersion).member("input_sha256", record.inputSha256);
    if (!record.imports.empty()) {
        writeList(json, "imports", record.imports, [&](const auto& file) {
            json.beginObject().member("name", file.first).member("sha256", file.second).endObject();
        });
    }
    json.member("target", record.settings().target).member("target_sha256", record.target.sha256);
    json.member("target_is_built_in", record.target.isBuiltin);
    if (record.target.coversProse)
        json.member("target_sha256_covers_prose", true);
    if (!record.axisTargets.empty()) {
        writeList(json, "axis_targets", record.axisTargets, [&](const TargetStamp& stamp) {
            json.beginObject().member("sha256", stamp.sha256).member("is_built_in", stamp.isBuiltin).endObject();
        });
    }
    writePremiseMembers(json, record.overview.premises);
    writeModuleMembers(json, record, record.overview, record.winner && !record.hashesOwnModule());

    const SweepResult& result = record.result;
    if (record.winner) {
        writeKnobMembers(json.key("best").beginObject(), result.cells[record.winner->cell]->knobs);
        if (!result.grid.isOfKnobs())
            writePointMember(json, result.grid.pointOf(record.winner->cell));
        json.member("applied", adviceNames[record.winner->applied]);
        json.member("module_sha256", record.winner->moduleSha256()).endObject();
    } else {
        json.key("best").null();
    }
    writeFigures(json.key("baseline").beginObject(), {.score = *record.result.baseline}, Measure::Part::Score);
    writeCellFigures(json.endObject().key("stock").beginObject(), *result.stock);
    if (!result.grid.isOfKnobs() && result.stockId.valid())
        writePointMember(json, result.grid.pointOf(result.stockId));
    writeList(json.endObject(), "cells", result.grid.cells(), [&](CellId id) { writeRecordedCell(json, record, id); });
    if (record.sensitivity) {
        writeSensitivityMembers(json.key("sensitivity").beginObject(), *record.sensitivity, result);
        json.endObject();
    }
    writePlans(json, record.plans);
    writeList(json, "operators", record.operators, [&](const OperatorTime& time) { writeOperatorTime(json, time); });
    return json.endObject().take();
}

} // namespace pga
