#include "core/output/report/operator_report.h"

#include "core/explore/sweep/rates.h"
#include "core/output/report/text_report.h"

#include <fmt/core.h>

namespace pga {
namespace {

constexpr auto findingKeys =
    enumNames<Cause>("matmuls", "float32_matmuls", "engine_work", "traffic", "extra_traffic", "extra_matmuls",
                     "idle_partitions", "short_dma_runs", "transposes", "spills", "overheads", "guessed");
static_assert(findingKeys.names.size() == causeCount);

void writeOperator(JsonWriter& json, const Inspection& inspection, ModelOperatorId id)
{
    const ModelOperator& source = inspection.sourceOf(id);
    const OperatorCosts& costs = inspection.operators[id].costs;
    json.beginObject().member("name", source.name).member("type", source.type).member("scope", source.scope);
    json.member("merged", source.mergedNames)
        .member("source", source.sourceLine)
        .member("shapes", inspection.shapesOf(id));
    json.member("instructions", costs.instructions).member("macs", costs.macs).member("hbm_bytes", costs.hbmBytes);
    json.member("busy_cycles", costs.busy()).member("critical_cycles", costs.critical);
    json.member("roofline_cycles", costs.roofline).member("limit", findingKeys[costs.limit()]);
    json.member("approximated", inspection.operators[id].isApproximated);
    json.member("approximated_cycles", costs.criticalBy[Cause::Guessed]).endObject();
}

std::string textWithRemedies(const Inspection& inspection, std::size_t finding, const std::vector<Remedy>& remedies)
{
    std::string text = inspection.findings[finding].text;
    for (const Remedy& remedy : remedies) {
        if (remedy.finding == finding)
            text += fmt::format(" {} ({}): {}.", remedy.action, remedy.flags, remedy.gainText());
    }
    return text;
}

/// A spill has the name of the instruction that it serves.
std::vector<std::string> lineOf(const Inspection& inspection, EventId id)
{
    const Event& event = inspection.timeline.events[id];
    return {inspection.module->nameOf(event.instruction), std::to_string(event.start.value),
            std::string(nameOf(event.lane)), codeOf(*inspection.module, event)};
}

} // namespace

void writeOperatorMembers(JsonWriter& json, const Inspection& inspection, const std::vector<Remedy>& remedies)
{
    const Rates rates(inspection.study, inspection.score);
    json.key("achieved").beginObject().member("tflops", rates.teraflops).member("peak_tflops", rates.peakTeraflops);
    json.member("gb_per_s", rates.gigabytesPerSecond).member("peak_gb_per_s", rates.peakGigabytesPerSecond).endObject();
    json.key("operators").beginArray();
    for (const ModelOperatorId id : inspection.operators.costliest)
        writeOperator(json, inspection, id);
    json.endArray().key("findings").beginArray();
    for (std::size_t index = 0; index < inspection.findings.size(); ++index) {
        const Finding& finding = inspection.findings[index];
        json.beginObject().member("text", textWithRemedies(inspection, index, remedies));
        json.member("operator", inspection.sourceOf(finding.modelOperator).name).member("alike", finding.alike);
        json.member("cause", findingKeys[finding.cause]).member("cycles", finding.cycles);
        json.member("total_cycles", finding.totalCycles);
        json.member("instruction", inspection.module->nameOf(inspection.timeline.events[finding.evidence].instruction));
        json.endObject();
    }
    json.endArray().key("remedies").beginArray();
    for (const Remedy& remedy : remedies) {
        json.beginObject().member("text", remedy.action).member("flags", remedy.flags).member("cycles", remedy.after);
        json.member("finding", remedy.finding).endObject();
    }
    json.endArray();
}

std::string operatorsText(const Inspection& inspection, std::size_t count)
{
    std::vector<std::vector<std::string>> rows{
        {"model operator", "critical path", "over roofline", "limited by", "MACs", "HBM bytes", "source", ""}};
    for (const ModelOperatorId id : inspection.operators.costliest) {
        const OperatorRow& row = inspection.operators[id];
        if (rows.size() > count && !row.isApproximated)
            continue;
        const OperatorCosts& costs = row.costs;
        rows.push_back({inspection.labelOf(id), fmt::format("{:.1f}%", 100 * inspection.shareOf(costs.critical)),
                        costs.roofline > Cycles() ? fmt::format("{:.2f}", costs.overRoofline()) : "",
                        std::string(nameOf(costs.limit())), std::to_string(costs.macs),
                        std::to_string(costs.hbmBytes.value), std::string(inspection.sourceOf(id).briefSourceLine()),
                        row.isApproximated ? "approximated" : ""});
    }
    return tableText(rows, "nrrlrrnl");
}

std::string findingsText(const Inspection& inspection, const std::vector<Remedy>& remedies)
{
    std::vector<std::string> texts;
    texts.reserve(inspection.findings.size());
    for (std::size_t index = 0; index < inspection.findings.size(); ++index)
        texts.push_back(textWithRemedies(inspection, index, remedies));
    return "It achieves " + Rates(inspection.study, inspection.score).text() + ".\n" + notesText(texts);
}

void writeListingMembers(JsonWriter& json, const Inspection& inspection, const Listing& listing)
{
    const Module& untouched = inspection.study.module();
    json.key("before").beginArray();
    for (const InstructionId id : listing.before)
        json.beginObject().member("name", untouched.nameOf(id)).member("code", codeOf(untouched, id)).endObject();
    json.endArray().key("after").beginArray();
    for (const EventId id : listing.after) {
        const Event& event = inspection.timeline.events[id];
        json.beginObject().member("name", inspection.module->nameOf(event.instruction));
        json.member("code", codeOf(*inspection.module, event)).member("lane", nameOf(event.lane));
        json.member("start", event.start).member("end", event.end).endObject();
    }
    json.endArray();
}

std::string listingText(const Inspection& inspection, const Listing& listing)
{
    const Module& untouched = inspection.study.module();
    std::vector<std::vector<std::string>> before;
    before.reserve(listing.before.size());
    for (const InstructionId id : listing.before)
        before.push_back({untouched.nameOf(id), codeOf(untouched, id)});
    std::vector<std::vector<std::string>> after;
    after.reserve(listing.after.size());
    for (const EventId id : listing.after)
        after.push_back(lineOf(inspection, id));
    if (inspection.study.compiled() != nullptr)
        return fmt::format("By the cycle of their start: {}\n{}", tallyOf(inspection, listing.after),
                           tableText(after, "lrll"));
    return fmt::format("Before: {}\n{}\nAfter split and fuse, by the cycle of their start: {}\n{}",
                       tallyOf(untouched, listing.before), tableText(before, "ll"), tallyOf(inspection, listing.after),
                       tableText(after, "lrll"));
}

} // namespace pga
