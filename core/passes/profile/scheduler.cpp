// Addresses come last, so that they never decide who waits for whom. Spills are planned and the timing is simulated
// with each memory as a mere count of bytes. Only then, with every life known, are addresses found. Packing leaves
// gaps, so the first two steps get a little less than all of SBUF, and less again if the packing still fails.

#include "core/passes/profile/scheduler.h"

#include "core/base/support/invariant.h"
#include "core/machine/cost/space.h"
#include "core/passes/profile/packing.h"
#include "core/passes/profile/simulation.h"

namespace pga {
namespace {

// Percentages of SBUF. They were chosen by the stability figures in docs/validation.md.
constexpr std::int64_t toleratedNeed = 85;
constexpr std::int64_t leastKept = 70;
constexpr std::int64_t withRunAhead = 94;
constexpr std::int64_t mostRunAheadWhenSpilling = 20; // SBUF is then full throughout, and harder to pack.
constexpr std::int64_t firstRetreat = 3; // Small, since it is partly chance whether a packing fails.
constexpr std::int64_t leastHeadroom = 9;
/// Where early loads hold up more than this percentage of a run, it is tried with a fifth less room to run ahead in.
constexpr std::int64_t toleratedHoldUp = 3;

/// The bytes per partition of a write to SBUF, in a mean that leans to the large ones: each is weighed by its square.
Bytes typicalTileOf(const Module& module)
{
    __extension__ using Wide = __int128;
    Wide cubes = 0;
    Wide squares = 1;
    for (const Instruction& instruction : module.instructions) {
        for (const Operand& output : module.outputsOf(instruction)) {
            if (!output.isAccess() || module.tensors[output.tensor].memory != Memory::Sbuf)
                continue;
            const Pattern& pattern = module.patternOf(output);
            const Wide bytes = std::min(pattern.elements() / pattern[0].count * sizeOf(output.dtype),
                                        module.tensors[output.tensor].rowBytes.value);
            cubes += bytes * bytes * bytes;
            squares += bytes * bytes;
        }
    }
    return Bytes(static_cast<std::int64_t>(cubes / squares));
}

class Attempts {
public:
    Attempts(const Analysis& analysis, const Order& order, const Target& target, const std::stop_token& stop)
        : m_analysis(analysis)
        , m_order(order)
        , m_target(target)
        , m_stop(stop)
        , m_capacity{capacityOf(Memory::Sbuf, target), capacityOf(Memory::Psum, target)}
        , m_planned{Variation(target).plannedSbuf(), m_capacity.psum}
    {
    }

    /// It always ends: with no room at all, only one instruction's operands are on chip at a time.
    Scheduled withHeadroom() const
    {
        // Where spills are needed anyway, they make room for a few more tiles, so that transfers overlap the work.
        SpillLimits limits{percent(toleratedNeed), percent(toleratedNeed)};
        limits.kept.sbuf = std::clamp(percent(90).sbuf - typicalTileOf(m_analysis.module) * 5 / 2,
                                      percent(leastKept).sbuf, limits.kept.sbuf);

        Room retreat{m_planned.sbuf * firstRetreat / 100, m_planned.psum / 8};
        Scheduled result = spilled(limits);
        Room room = percent(withRunAhead);
        if (result.graph.spillBytes > Bytes())
            room.sbuf = std::min(room.sbuf, limits.kept.sbuf + percent(mostRunAheadWhenSpilling).sbuf);

        while (const std::optional<Memory> full = timeAndPack(result, room)) {
            ensure(room.in(*full) > Bytes(), "one instruction's operands can be packed");
            room.in(*full) = std::max(room.in(*full) - retreat.in(*full), Bytes());
            retreat.in(*full) += retreat.in(*full) / 8 + Bytes(1);
            // A module that spills keeps its headroom. With none, nothing would overlap.
            const bool keepsHeadroom = *full == Memory::Sbuf && result.graph.spillBytes > Bytes();
            const Bytes most =
                std::max(room.in(*full) - (keepsHeadroom ? percent(leastHeadroom).sbuf : Bytes()), Bytes());
            limits.kept.in(*full) = std::min(limits.kept.in(*full), most);
            limits.tolerated.in(*full) = keepsHeadroom ? limits.kept.sbuf : std::min(limits.tolerated.in(*full), most);
            if (result.spills.peak.in(*full) > limits.tolerated.in(*full))
                result = spilled(limits);
        }
        return result;
    }

    /// Headroom is worth spills only if it saves time. This is the module with none, if it then moves clearly fewer
    /// bytes and is as fast to within a percent.
    std::optional<Scheduled> withoutHeadroom(const Scheduled& rival) const
    {
        // Far past the capacity, a little more of it cannot save much.
        if (rival.spills.unspilledPeak.sbuf > m_planned.sbuf * 2)
            return std::nullopt;
        Scheduled result = spilled({m_planned, m_planned});
        if (result.graph.spillBytes > Bytes() && result.graph.hbmBytes > rival.graph.hbmBytes * 85 / 100)
            return std::nullopt;
        for (const Room room : {percent(withRunAhead), percent(toleratedNeed), Room()}) {
            result.timetable = timed(result, room);
            if (result.timetable.end > rival.timetable.end * 101 / 100)
                break;
            if (!overflowOf(result))
                return result;
        }
        return std::nullopt;
    }

private:
    Room percent(std::int64_t share) const { return {m_planned.sbuf * share / 100, m_planned.psum}; }

    Scheduled spilled(SpillLimits limits) const
    {
        SpillPlan spills = planSpills(m_analysis, m_order, m_target, limits, m_stop);
        TaskGraph graph = buildTaskGraph(m_analysis, m_order, spills.residencies, m_target, m_stop);
        return {std::move(spills), std::move(graph)};
    }

    /// A transfer is not interrupted, so a long load that runs far ahead can hold up a short copy that is needed now.
    /// With all the room that there is, a larger SBUF could then be slower than a smaller one.
    Timetable timed(const Scheduled& work, Room room) const
    {
        Timetable best = timedWithin(work, room);
        for (Cycles heldUp = timeBehindEarlyLoads(work.graph, best);
             std::min(heldUp, best.end - best.busiestLane) * 100 > best.end * toleratedHoldUp;) {
            room.sbuf = room.sbuf * 4 / 5;
            if (room.sbuf <= work.spills.peak.sbuf)
                break;
            Timetable tighter = timedWithin(work, room);
            heldUp = timeBehindEarlyLoads(work.graph, tighter);
            if (tighter.end < best.end)
                best = std::move(tighter);
        }
        return best;
    }

    /// How long work on the critical path was ready, and waited for a less urgent load.
    Cycles timeBehindEarlyLoads(const TaskGraph& graph, const Timetable& timetable) const
    {
        const auto positionOf = [&](TaskId task) { return m_order.positions[graph.tasks[task].instruction]; };
        Cycles time;
        walkCriticalPath(timetable, [&](TaskId task, Cycles /*part*/) {
            const Run& run = timetable.runs[task];
            if (run.blocker.valid() && graph.tasks[run.blocker].onlyBringsData && !graph.tasks[task].onlyBringsData
                && positionOf(run.blocker) > positionOf(task))
                time += run.start - run.ready;
        });
        return time;
    }

    /// The first simulation shows what can overlap, and leads a second unless some lane was nearly always busy.
    Timetable timedWithin(const Scheduled& work, Room room) const
    {
        const auto simulateBy = [&](const Priorities& priorities) {
            return simulate(work.graph, work.spills.residencies, priorities, m_target, room, m_stop);
        };
        Timetable first = simulateBy(prioritiesByOrder(work.graph, m_order));
        if (first.end <= first.busiestLane * 102 / 100)
            return first;
        Timetable second = simulateBy(prioritiesByStart(work.graph, first.startOrder));
        return std::move(second.end < first.end ? second : first);
    }

    /// Packs both memories, and returns the first that overflows.
    std::optional<Memory> overflowOf(Scheduled& work) const
    {
        for (const Memory memory : onChipMemories) {
            if (!pack(work.spills.residencies, work.timetable, memory, m_capacity.in(memory), m_stop))
                return memory;
        }
        return std::nullopt;
    }

    std::optional<Memory> timeAndPack(Scheduled& work, Room room) const
    {
        work.timetable = timed(work, room);
        return overflowOf(work);
    }

    const Analysis& m_analysis;
    const Order& m_order;
    const Target& m_target;
    const std::stop_token& m_stop;
    Room m_capacity;
    Room m_planned;
};

} // namespace

Scheduled scheduleAndAllocate(const Analysis& analysis, const Order& order, const Target& target,
                              const std::stop_token& stop)
{
    const Attempts attempts(analysis, order, target, stop);
    Scheduled roomy = attempts.withHeadroom();
    if (roomy.graph.spillBytes == Bytes())
        return roomy;
    std::optional<Scheduled> tight = attempts.withoutHeadroom(roomy);
    return std::move(tight ? *tight : roomy);
}

} // namespace pga
