#include "core/passes/profile/occupancy.h"

namespace pga {
namespace {

/// In PSUM just the next bank is set aside.
RunAheadLimits limitsIn(Memory memory, Room room, const SchedulePolicy& policy, bool hasGivenOrder)
{
    if (memory == Memory::Psum)
        return {.inTurn = room.psum,
                .outOfTurn = {.near = room.psum * policy.psumOutOfTurn / 100},
                .horizon = hasGivenOrder ? std::optional(room.psum * policy.psumHorizon / 100) : std::nullopt};
    const auto percent = [&](std::int64_t share) { return room.sbuf * share / 100; };
    const auto falling = [&](SchedulePolicy::OutOfTurn shares) {
        return FallingLimit{percent(shares.near), percent(shares.step), percent(policy.farOutOfTurn)};
    };
    return {.inTurn = room.sbuf,
            .window = percent(policy.window),
            .outOfTurn = falling(policy.work),
            .loadsOutOfTurn = falling(policy.loads)};
}

} // namespace

Occupancy::Occupancy(const TaskGraph& graph, const Residencies& residencies, const Priorities& priorities,
                     const SchedulePolicy& policy, Room room, Timetable& timetable)
    : m_graph(graph)
    , m_timetable(timetable)
    , m_stays(residencies.size())
{
    timetable.lives.resize(residencies.size());
    timetable.openingOrder.reserve(residencies.size());
    for (const ResidencyId id : residencies.ids())
        m_stays[id].isPsum = residencies[id].memory == Memory::Psum;
    for (const TaskId task : graph.tasks.ids()) {
        const std::span<const ResidencyId> results = graph.opened[task];
        const ResidencyId inSbuf = results.empty() || m_stays[results.back()].isPsum ? ResidencyId() : results.back();
        for (const ResidencyId id : graph.used[task]) {
            ++m_stays[id].usersLeft;
            if (m_stays[id].isPsum && inSbuf.valid())
                m_stays[id].drain = inSbuf;
        }
    }
    const Needs needs = needsOf(priorities);
    m_sbuf = {queueUp(residencies, needs, Memory::Sbuf), limitsIn(Memory::Sbuf, room, policy, graph.hasGivenOrder)};
    m_psum = {queueUp(residencies, needs, Memory::Psum), limitsIn(Memory::Psum, room, policy, graph.hasGivenOrder)};
}

Occupancy::Needs Occupancy::needsOf(const Priorities& priorities) const
{
    Needs needs(m_stays.size());
    for (const TaskId task : m_graph.tasks.ids()) {
        for (const ResidencyId id : m_graph.opened[task]) {
            if (priorities[task] < needs[id].first) {
                needs[id].first = priorities[task];
                needs[id].isLoad = m_graph.tasks[task].onlyBringsData;
            }
        }
        for (const ResidencyId id : m_graph.used[task])
            needs[id].last = std::max(needs[id].last, priorities[task]);
    }
    return needs;
}

IdVector<Turn, Claim> Occupancy::queueUp(const Residencies& residencies, const Needs& needs, Memory memory)
{
    // A counting sort by first need. Afterwards this holds, for each position, the first turn past it.
    std::vector<std::uint32_t> turns(m_graph.tasks.size() + 1);
    for (const ResidencyId id : residencies.ids())
        turns[needs[id].first.value + 1] += residencies[id].memory == memory ? 1 : 0;
    std::partial_sum(turns.begin(), turns.end(), turns.begin());
    for (const ResidencyId id : residencies.ids()) {
        if (residencies[id].memory == memory)
            m_stays[id].turn = Turn(turns[needs[id].first.value]++);
    }
    IdVector<Turn, Claim> claims(turns.back());
    for (const ResidencyId id : residencies.ids()) {
        if (residencies[id].memory != memory)
            continue;
        const auto [first, last, isLoad] = needs[id];
        const Turn firstThere(first.value == 0 ? 0 : turns[first.value - 1]);
        claims[m_stays[id].turn] = {.size = residencies[id].size,
                                    .end = Turn(turns[last.value]),
                                    .isLoad = isLoad,
                                    .goesWithPrevious = m_stays[id].turn != firstThere};
    }
    return claims;
}

bool Occupancy::requestSpaceFor(TaskId task)
{
    return std::ranges::all_of(m_graph.opened[task], [&](ResidencyId id) {
        const Stay& stay = m_stays[id];
        // A result that has nowhere to go would block its bank until its turn.
        return has(stay)
            || ((!stay.drain.valid() || m_sbuf.request(m_stays[stay.drain].turn)) && ledgerOf(stay).request(stay.turn));
    });
}

void Occupancy::start(TaskId task, Cycles now, Cycles available)
{
    for (const ResidencyId id : m_graph.opened[task]) {
        if (Life& life = m_timetable.lives[id]; life.from == never) {
            life.from = now;
            m_timetable.openingOrder.push_back(id);
            ledgerOf(m_stays[id]).open(m_stays[id].turn);
        }
    }
    for (const ResidencyId id : m_graph.used[task]) {
        Cycles& until = m_timetable.lives[id].until;
        until = std::max(until, available);
        if (--m_stays[id].usersLeft == 0)
            m_releases.add(until, id);
    }
}

void Occupancy::releaseNext()
{
    const Stay& stay = m_stays[m_releases.take()];
    ledgerOf(stay).release(stay.turn);
}

} // namespace pga
