#include "core/explore/record/time_diff.h"

#include "core/base/support/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace pga {
namespace {

using Sides = std::array<OperatorTime, 2>;

void addTime(OperatorTime& sum, const OperatorTime& time)
{
    sum.cycles += time.cycles;
    sum.by += time.by;
    std::ranges::transform(sum.on, time.on, sum.on.begin(), std::plus());
}

/// The place of the entry that grew most, or if `grows` is false that shrank most.
template <std::size_t Count>
std::size_t mostMoved(const std::array<Cycles, Count>& before, const std::array<Cycles, Count>& after, bool grows)
{
    std::array<Cycles, Count> moves;
    std::ranges::transform(grows ? after : before, grows ? before : after, moves.begin(), std::minus());
    return static_cast<std::size_t>(std::ranges::max_element(moves) - moves.begin());
}

void rank(std::vector<TimeChange>& changes)
{
    std::erase_if(changes, [](const TimeChange& change) { return change.before == change.after; });
    std::ranges::stable_sort(changes, std::greater(),
                             [](const TimeChange& change) { return std::abs(change.growth().value); });
}

} // namespace

std::string TimeChange::whereText() const
{
    return fmt::format("{} on {}", nameOf(cause), nameOf(lane));
}

std::string TimeDiff::headline() const
{
    Cycles growth;
    for (const TimeChange& change : operators)
        growth += change.growth();
    const auto first = std::ranges::find_if(
        operators, [&](const TimeChange& change) { return (change.growth() > Cycles()) == (growth > Cycles()); });
    if (first == operators.end())
        return {};
    return fmt::format("{} {} most ({}), in {}.", first->label, growth > Cycles() ? "slowed down" : "sped up",
                       figure::durationChange(first->growth()), first->whereText());
}

TimeDiff diffTimes(const std::vector<OperatorTime>& before, const std::vector<OperatorTime>& after)
{
    std::map<std::pair<std::string_view, std::string_view>, Sides> byName;
    Sides whole;
    for (const std::size_t side : {0UL, 1UL}) {
        for (const OperatorTime& time : side == 0 ? before : after) {
            Sides& sides = byName[{time.scope, time.name}];
            sides[1].name = time.name;
            sides[1].type = time.type;
            sides[1].scope = time.scope;
            addTime(sides[side], time);
            addTime(whole[side], time);
        }
    }
    TimeDiff diff;
    for (const auto& [key, sides] : byName) {
        const auto& [was, now] = sides;
        const bool grows = now.cycles > was.cycles;
        diff.operators.push_back({now.name, now.label(), was.cycles, now.cycles,
                                  allCauses[mostMoved(was.by.cycles, now.by.cycles, grows)],
                                  static_cast<Lane>(mostMoved(was.on, now.on, grows))});
    }
    for (const Cause cause : allCauses)
        diff.causes.push_back(
            {std::string(causeKeys[cause]), std::string(nameOf(cause)), whole[0].by[cause], whole[1].by[cause]});
    for (std::size_t lane = 0; lane < laneCount; ++lane) {
        const std::string name(nameOf(static_cast<Lane>(lane)));
        diff.lanes.push_back({name, name, whole[0].on[lane], whole[1].on[lane]});
    }
    for (std::vector<TimeChange>* changes : {&diff.operators, &diff.causes, &diff.lanes})
        rank(*changes);
    return diff;
}

} // namespace pga
