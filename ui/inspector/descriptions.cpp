#include "ui/inspector/descriptions.h"

#include "core/explore/inspect/event_queries.h"
#include "core/explore/inspect/listing.h"
#include "ui/text.h"

#include <QStringList>

// Names are joined on, or go through the arg() that takes all values at once: a chain of arg() would expand a "%2" in
// them.

namespace pga {
namespace {

QString timeAndShareText(const Inspection& inspection, Cycles cycles)
{
    return u"%1 (%2)"_s.arg(durationText(cycles), percentText(inspection.shareOf(cycles)));
}

void addOperator(QStringList& lines, const Module& module, ModelOperatorId id)
{
    if (id.valid())
        lines << u"Operator: "_s + toQString(operatorLabelOf(module, id));
}

QString nameOfEvent(const Inspection& inspection, const Event& event)
{
    const Module& module = *inspection.module;
    const bool isSpill = event.isSpill();
    return toQString(titleOf(event, module)) + (isSpill ? u" of "_s : u" "_s)
        + toQString(isSpill ? module.nameOf(event.spilled) : module.nameOf(event.instruction));
}

} // namespace

QString sentenceOf(const std::string& text)
{
    const QString whole = toQString(text);
    return whole.left(1).toUpper() + whole.mid(1);
}

QString describeTensor(const Inspection& inspection, TensorId tensor)
{
    const Module& module = inspection.study.module();
    const Tensor& described = module.tensors[tensor];
    const TensorCosts& costs = inspection.tensors[tensor].costs;
    QStringList lines{toQString(module.nameOf(tensor))};
    addOperator(lines, module, described.modelOperator);
    lines << u"%1 of %2 in %3"_s.arg(bytesText(described.bytes()), toQString(nameOf(described.dtype)),
                                     toQString(nameOf(described.memory)));
    lines << u"Decision: "_s + toQString(inspection.reasonFor(tensor));
    lines << u"HBM traffic: %1, of which spills are %2"_s.arg(bytesText(costs.hbmBytes), bytesText(costs.spillBytes));
    if (inspection.score.feasible())
        lines << u"Critical path: "_s + timeAndShareText(inspection, costs.criticalCycles);
    return lines.join(u'\n');
}

QString describeEvent(const Inspection& inspection, EventId id)
{
    const Event& event = inspection.timeline.events[id];
    QStringList lines{nameOfEvent(inspection, event)};
    if (event.isOwnWork(*inspection.module))
        lines << toQString(codeOf(*inspection.module, event));
    addOperator(lines, *inspection.module, inspection.module->instructions[event.instruction].modelOperator);
    if (const TensorId tensor = inspection.subjectOf(event); tensor.valid())
        lines << u"Tensor: "_s + toQString(inspection.study.module().nameOf(tensor));
    lines << u"%1: %2, from cycle %3"_s.arg(toQString(nameOf(event.lane)), durationText(event.end - event.start),
                                            grouped(event.start.value));
    if (event.hbmBytes > Bytes())
        lines << u"HBM traffic: "_s + bytesText(event.hbmBytes);
    if (event.waitedFor.valid()) {
        const QString awaited = event.waitedFor == event.trigger ? u"its trigger"_s
                                                                 : toQString(nameOf(event.cause)) + u": "_s
                + nameOfEvent(inspection, inspection.timeline.events[event.waitedFor]);
        lines << u"Waited %1 for %2"_s.arg(durationText(event.waited), awaited);
    }
    if (event.critical > Cycles())
        lines << u"On the critical path for "_s + durationText(event.critical);
    if (event.approximated)
        lines << u"Its cost is approximated"_s;
    return lines.join(u'\n');
}

QString describeStay(const Inspection& inspection, StayId id)
{
    const auto& [residency, from, until] = inspection.memory.stays()[id];
    QStringList lines{toQString(inspection.module->nameOf(residency.tensor))};
    addOperator(lines, *inspection.module, inspection.module->tensors[residency.tensor].modelOperator);
    lines << u"%1 bytes per partition at address %2"_s.arg(grouped(residency.size.value),
                                                           grouped(residency.address.value));
    lines << u"From cycle %1 to %2"_s.arg(grouped(from.value), grouped(until.value));
    if (residency.isEvicted)
        lines << u"Spilled: it makes room here, and is loaded again later"_s;
    return lines.join(u'\n');
}

QString describeOperator(const Inspection& inspection, ModelOperatorId id)
{
    const ModelOperator& source = inspection.sourceOf(id);
    QStringList lines = toQStrings(
        {inspection.labelOf(id), inspection.mergedInto(id), source.scope, inspection.shapesOf(id), source.sourceLine});
    lines.removeAll(QString());
    const OperatorCosts& costs = inspection.operators[id].costs;
    lines << (costs.instructions > 0 ? describeCosts(inspection, costs) : u"It has no instructions of its own."_s);
    return lines.join(u'\n');
}

QString operatorInBrief(const Inspection& inspection, ModelOperatorId id)
{
    const OperatorCosts& costs = inspection.operators[id].costs;
    QStringList facts{toQString(inspection.nameOf(id))};
    if (costs.instructions > 0) {
        facts << percentText(inspection.shareOf(costs.exposed)) + u" of the run"_s
              << u"limited by "_s + toQString(nameOf(costs.limit()));
    }
    facts << toQString(inspection.sourceOf(id).briefSourceLine()) << toQString(inspection.shapesOf(id));
    facts.removeAll(QString());
    return facts.join(u" · "_s);
}

QString describeCosts(const Inspection& inspection, const OperatorCosts& costs)
{
    QStringList lines{u"Time: "_s + timeAndShareText(inspection, costs.exposed)};
    for (CyclesByCause left = costs.exposedBy; left[left.largest()] * 20 > costs.exposed; left[left.largest()] = {})
        lines << u"    %1: %2"_s.arg(toQString(nameOf(left.largest())),
                                     timeAndShareText(inspection, left[left.largest()]));
    lines << u"On the critical path: "_s + timeAndShareText(inspection, costs.critical);
    const auto busiest = static_cast<Lane>(std::ranges::max_element(costs.busyOn) - costs.busyOn.begin());
    lines << u"Busiest on %1: %2"_s.arg(toQString(nameOf(busiest)), timeAndShareText(inspection, costs.busy()));
    if (costs.roofline > Cycles())
        lines << u"Its own roofline: "_s + durationText(costs.roofline);
    lines << u"%1 instructions, %2 MACs, %3 of HBM traffic"_s.arg(
        grouped(static_cast<std::int64_t>(costs.instructions)), countText(static_cast<double>(costs.macs)),
        bytesText(costs.hbmBytes));
    return lines.join(u'\n');
}

QString describeRange(const Inspection& inspection, Cycles from, Cycles until)
{
    constexpr std::size_t mostOperators = 4;
    const RangeSum sum = sumOf(inspection, from, until);
    const auto shareOf = [&](Cycles part) { return percentText(ratio(part, std::max(sum.length, Cycles(1)))); };
    QStringList lines{
        u"%1, from cycle %2"_s.arg(timeAndShareText(inspection, sum.length), grouped(from.value)),
        u"%1 events, %2 of HBM traffic"_s.arg(grouped(static_cast<std::int64_t>(sum.events)), bytesText(sum.hbmBytes))};
    QStringList busy;
    for (std::size_t lane = 0; lane < laneCount; ++lane) {
        if (sum.busy[lane] > Cycles())
            busy << toQString(nameOf(static_cast<Lane>(lane))) + u' ' + shareOf(sum.busy[lane]);
    }
    lines << u"Busy: "_s + (busy.empty() ? u"nothing"_s : busy.join(u", "_s)) << u"On the critical path:"_s;
    for (const auto& [id, cycles] : std::span(sum.operators).first(std::min(sum.operators.size(), mostOperators)))
        lines << u"    %1 %2"_s.arg(shareOf(cycles), toQString(inspection.nameOf(id)));
    return lines.join(u'\n');
}

QString describeLane(const Inspection& inspection, Lane lane)
{
    const LaneTimeline& timeline = inspection.timeline[lane];
    QStringList lines{toQString(nameOf(lane)), u"Busy: "_s + timeAndShareText(inspection, timeline.busy.total())};
    if (timeline.spilling.total() > Cycles())
        lines << u"Busy with spills: "_s + timeAndShareText(inspection, timeline.spilling.total());
    if (const Cycles bound = inspection.study.lowerBound().of(lane); bound > Cycles())
        lines << u"Busy in any cell, at least: "_s + timeAndShareText(inspection, bound);
    lines << u"Critical path, spills apart: "_s + timeAndShareText(inspection, timeline.critical.total());
    for (std::size_t cause = 0; cause < waitCauseCount; ++cause) {
        if (timeline.idle[cause] > Cycles()) {
            lines << u"Idle, waiting for %1: %2"_s.arg(toQString(nameOf(static_cast<WaitCause>(cause))),
                                                       timeAndShareText(inspection, timeline.idle[cause]));
        }
    }
    return lines.join(u'\n');
}

QString describeCriticalPath(const Inspection& inspection)
{
    QStringList lines{u"The chain of events that sets the cycles"_s};
    for (std::size_t lane = 0; lane < laneCount; ++lane) {
        lines << toQString(nameOf(static_cast<Lane>(lane))) + u": "_s
                + timeAndShareText(inspection, inspection.timeline.lanes[lane].critical.total());
    }
    lines << u"Spills: "_s + timeAndShareText(inspection, inspection.timeline.criticalSpills.total());
    return lines.join(u'\n');
}

} // namespace pga
