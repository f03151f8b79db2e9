#include "core/output/report/inspection_report.h"

#include "core/base/support/printable.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

namespace pga {
namespace {

constexpr auto waitKeys = enumNames<WaitCause>("", "data", "engine", "dma", "buffer_space", "spill");
static_assert(waitKeys.names.size() == waitCauseCount);

void writeCostMembers(JsonWriter& json, const TensorCosts& costs)
{
    json.member("hbm_bytes", costs.hbmBytes).member("spill_bytes", costs.spillBytes);
    json.member("critical_cycles", costs.criticalCycles);
}

void writeLanes(JsonWriter& json, const Timeline& timeline)
{
    json.beginArray();
    for (std::size_t index = 0; index < laneCount; ++index) {
        const LaneTimeline& lane = timeline.lanes[index];
        json.beginObject().member("name", nameOf(static_cast<Lane>(index))).member("events", lane.events.size());
        json.member("busy_cycles", lane.busy.total()).member("spill_cycles", lane.spilling.total());
        json.member("critical_cycles", lane.critical.total()).key("idle_cycles").beginObject();
        for (std::size_t cause = 1; cause < waitCauseCount; ++cause)
            json.member(waitKeys.names[cause], lane.idle[cause]);
        json.endObject().endObject();
    }
    json.endArray();
}

void writeSbuf(JsonWriter& json, const Inspection& inspection)
{
    const MemoryMap::Peak& peak = inspection.memory.peak();
    json.beginObject().member("capacity", inspection.study.target().sbufBytes).member("peak", peak.bytes);
    if (peak.instruction.valid())
        json.member("peak_instruction", inspection.module->nameOf(peak.instruction)).member("peak_cycle", peak.time);
    json.key("alive_at_peak").beginArray();
    for (const StayId id : peak.stays) {
        const Residency& residency = inspection.memory.stays()[id].residency;
        json.beginObject().member("name", inspection.module->nameOf(residency.tensor));
        json.member("address", residency.address).member("size", residency.size).endObject();
    }
    json.endArray().endObject();
}

void writeSide(JsonWriter& json, const Inspection& inspection, const std::string& label)
{
    writeRunMembers(json.beginObject().member("label", label), inspection);
    json.endObject();
}

void writeOutcome(JsonWriter& json, const TensorOutcome& outcome)
{
    if (!outcome.tensor.valid()) {
        json.null();
        return;
    }
    json.beginObject().member("memory", nameOf(outcome.memory)).member("pieces", outcome.pieces);
    writeCostMembers(json, outcome.costs);
    json.endObject();
}

} // namespace

void writeRunMembers(JsonWriter& json, const Inspection& inspection)
{
    if (const Knobs* knobs = inspection.knobs())
        writeCellMembers(json, {.knobs = *knobs, .score = inspection.score});
    else
        writeScoreMembers(json, inspection.score);
    writeApproximation(json, inspection.study.stats(), inspection.score);
}

void writeTensorMembers(JsonWriter& json, const Inspection& inspection, const std::vector<TensorId>& tensors)
{
    const Module& module = inspection.study.module();
    json.key("tensors").beginArray();
    for (const TensorId id : tensors) {
        const Tensor& tensor = module.tensors[id];
        const auto& [decision, acceptingLevel, costs] = inspection.tensors[id];
        json.beginObject().member("name", module.nameOf(id)).member("split", decision.split());
        json.member("reason", inspection.reasonFor(id));
        if (decision.figures)
            json.member("pieces", decision.figures->pieces)
                .member("duplication", decision.figures->duplication.factor());
        else
            json.key("pieces").null().key("duplication").null();
        json.member("accepting_level", acceptingLevel).member("memory", nameOf(tensor.memory));
        json.member("bytes", tensor.bytes()).member("operator", module.nameOf(tensor.modelOperator));
        writeCostMembers(json, costs);
        json.endObject();
    }
    json.endArray();
}

void writeBreakdownMembers(JsonWriter& json, const Inspection& inspection)
{
    writeLanes(json.key("lanes"), inspection.timeline);
    json.member("critical_spill_cycles", inspection.timeline.criticalSpills.total());

    writeSbuf(json.key("sbuf"), inspection);
}

void writeBreakpointMembers(JsonWriter& json, const std::vector<Breakpoint>& breakpoints, const Module& module)
{
    json.key("breakpoints").beginArray();
    for (const Breakpoint& breakpoint : breakpoints) {
        json.beginObject().member("threshold", breakpoint.threshold.factor()).key("tensors").beginArray();
        for (const TensorId id : breakpoint.tensors)
            json.value(module.nameOf(id));
        json.endArray().endObject();
    }
    json.endArray();
}

void writeFlagMembers(JsonWriter& json, const CompilerFlags& flags)
{
    json.member("compiler_flags", flags.text).key("compiler_flag_notes").beginArray();
    for (const std::string& note : flags.allNotes())
        json.value(note);
    json.endArray();
}

void writeComparisonMembers(JsonWriter& json, const Comparison& comparison)
{
    writeSide(json.key("before"), *comparison.before, comparison.beforeLabel);
    writeSide(json.key("after"), *comparison.after, comparison.afterLabel);
    if (comparison.ours)
        writeSide(json.key("ours"), *comparison.ours, comparison.ours->label());
    json.member("headline", comparison.headline()).key("changes").beginArray();
    for (const TensorChange& change : comparison.changes) {
        json.beginObject().member("name", change.name).member("decision_changed", change.isDecision);
        json.member("cost_cycles", change.cost);
        writeOutcome(json.key("before"), change.before);
        writeOutcome(json.key("after"), change.after);
        if (comparison.ours)
            writeOutcome(json.key("ours"), change.ours.value_or(TensorOutcome()));
        json.endObject();
    }
    json.endArray();
}

std::string flagsText(const CompilerFlags& flags)
{
    // The splitter's flags fill a line.
    std::string lines = printable(flags.text);
    if (const std::size_t end = lines.rfind("' --"); end != std::string::npos)
        lines.insert(end + 1, " \\\n ");
    return "For neuronx-cc compile:\n  " + lines + "\n\n" + notesText(flags.allNotes());
}

} // namespace pga
