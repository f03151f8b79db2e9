#include "core/explore/inspect/timeline.h"

namespace pga {

Timeline::Timeline(IdVector<EventId, Event> profiled, const Module& module)
    : events(std::move(profiled))
{
    std::array<Cycles, laneCount> idleSince{};
    for (const EventId id : events.ids()) {
        const Event& event = events[id];
        const auto index = static_cast<std::size_t>(event.lane);
        const bool isSpill = event.isSpill();
        LaneTimeline& lane = lanes[index];
        lane.events.push_back(id);
        lane.busy.add(event.start, event.end);
        if (isSpill)
            lane.spilling.add(event.start, event.end);
        lane.idle[static_cast<std::size_t>(event.cause)] += std::max(event.start - idleSince[index], Cycles());
        idleSince[index] = std::max(idleSince[index], event.end);

        if (event.critical == Cycles())
            continue;
        const Cycles until = event.start + event.critical;
        criticalPath.push_back(id);
        (isSpill ? criticalSpills : lane.critical).add(event.start, until);
        const ModelOperatorId modelOperator = module.instructions[event.instruction].modelOperator;
        if (operatorSpans.empty() || operatorSpans.back().modelOperator != modelOperator)
            operatorSpans.push_back({modelOperator, event.start, until});
        operatorSpans.back().until = until;
    }
}

std::span<const EventId> Timeline::around(std::span<const EventId> ordered, Cycles from, Cycles until) const
{
    const auto startOf = [this](EventId id) { return events[id].start; };
    const auto first = std::ranges::lower_bound(ordered, from, {}, startOf);
    return {first == ordered.begin() ? first : std::prev(first),
            std::ranges::lower_bound(first, ordered.end(), until, {}, startOf)};
}

EventId Timeline::eventAt(Lane lane, Cycles time, Cycles reach) const
{
    const std::vector<EventId>& ordered = (*this)[lane].events;
    const auto next = std::ranges::upper_bound(ordered, time, {}, [this](EventId id) { return events[id].start; });
    const Cycles tooFar = reach + Cycles(1);
    const Cycles sinceLast = next == ordered.begin() ? tooFar : time + Cycles(1) - events[*std::prev(next)].end;
    const Cycles untilNext = next == ordered.end() ? tooFar : events[*next].start - time;
    if (std::min(sinceLast, untilNext) > reach)
        return {};
    return sinceLast <= untilNext ? *std::prev(next) : *next;
}

EventId Timeline::criticalEventAt(Cycles time) const
{
    for (const EventId id : around(criticalPath, time, time + Cycles(1))) {
        if (events[id].start <= time && time < events[id].start + events[id].critical)
            return id;
    }
    return {};
}

const OperatorSpan* Timeline::operatorSpanAt(Cycles time) const
{
    const auto span = std::ranges::upper_bound(operatorSpans, time, {}, &OperatorSpan::until);
    return span == operatorSpans.end() ? nullptr : &*span;
}

std::string_view titleOf(const Event& event, const Module& module)
{
    if (event.kind == EventKind::Instruction)
        return module.operationOf(module.instructions[event.instruction]).opcode;
    return enumNames<EventKind>("", "spill save", "spill reload", "table load")[event.kind];
}

} // namespace pga
