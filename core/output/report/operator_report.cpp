#include "core/output/report/operator_report.h"

#include "core/base/support/figures.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

namespace pga {
namespace {

void writeOperator(JsonWriter& json, const Inspection& inspection, ModelOperatorId id)
{
    const ModelOperator& source = inspection.sourceOf(id);
    const OperatorCosts& costs = inspection.operators[id].costs;
    json.beginObject().member("name", source.name).member("type", source.type).member("scope", source.scope);
    json.member("merged", source.mergedNames)
        .member("source", source.sourceLine)
        .member("shapes", inspection.shapesOf(id));
    json.member("instructions", costs.instructions).member("macs", costs.macs).member("hbm_bytes", costs.hbmBytes);
    json.member("exposed_cycles", costs.exposed);
    json.member("busy_cycles", costs.busy()).member("critical_cycles", costs.critical);
    json.member("roofline_cycles", costs.roofline).member("limit", causeKeys[costs.limit()]);
    json.member("approximated", inspection.operators[id].isApproximated);
    json.member("approximated_cycles", costs.criticalBy[Cause::Guessed]).endObject();
}

/// A spill has the name of the instruction that it serves.
std::vector<std::string> lineOf(const Inspection& inspection, EventId id)
{
    const Event& event = inspection.timeline.events[id];
    return {inspection.module->nameOf(event.instruction), std::to_string(event.start.value),
            std::string(nameOf(event.lane)), codeOf(*inspection.module, event)};
}

} // namespace

void writeOperatorsMember(JsonWriter& json, const Inspection& inspection)
{
    std::vector<ModelOperatorId> order = inspection.operators.costliest;
    std::ranges::stable_sort(order, std::greater(),
                             [&](ModelOperatorId id) { return inspection.operators[id].costs.critical; });
    json.key("operators").beginArray();
    for (const ModelOperatorId id : order)
        writeOperator(json, inspection, id);
    json.endArray();
}

std::string operatorsText(const Inspection& inspection, std::size_t count)
{
    std::vector<std::vector<std::string>> rows{
        {"model operator", "time", "critical path", "over roofline", "limited by", "MACs", "HBM", "source", ""}};
    for (const ModelOperatorId id : inspection.operators.costliest) {
        const OperatorRow& row = inspection.operators[id];
        if (rows.size() > count && !row.isApproximated)
            continue;
        const OperatorCosts& costs = row.costs;
        rows.push_back({inspection.labelOf(id), figure::percent(inspection.shareOf(costs.exposed)),
                        figure::percent(inspection.shareOf(costs.critical)),
                        costs.roofline > Cycles() ? figure::plain(costs.overRoofline()) : "",
                        std::string(nameOf(costs.limit())), figure::count(static_cast<double>(costs.macs)),
                        figure::size(costs.hbmBytes), std::string(inspection.sourceOf(id).briefSourceLine()),
                        row.isApproximated ? "approximated" : ""});
    }
    return tableText(rows, "nrrrlrrnl");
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
