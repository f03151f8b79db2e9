// Addresses come last, so that they follow the plan and do not lead it. Spills and the order of work are planned with
// each memory as a mere count of bytes. Only then, with every life known, are addresses found. Packing leaves gaps, so
// the first two steps get a little less than all of SBUF, and less again if the packing still fails.

#include "core/passes/profile/scheduler.h"

#include "core/base/analysis/sections.h"
#include "core/base/support/invariant.h"
#include "core/machine/cost/space.h"
#include "core/passes/profile/hbm_use.h"
#include "core/passes/profile/join.h"
#include "core/passes/profile/list_scheduling.h"
#include "core/passes/profile/packing.h"

namespace pga {
namespace {

struct Attempt {
    SpillPlan spills;
    TaskGraph graph;
    Timetable timetable{};
};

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
    Attempts(const Analysis& analysis, const Order& order, const Target& target, const SchedulePolicy& policy,
             const InstructionReliefs& reliefs, const std::stop_token& stop)
        : m_analysis(analysis)
        , m_order(order)
        , m_target(target)
        , m_policy(policy)
        , m_reliefs(reliefs)
        , m_stop(stop)
        , m_capacity{capacityOf(Memory::Sbuf, target), capacityOf(Memory::Psum, target)}
        , m_planned{Variation(target).plannedSbuf(), m_capacity.psum}
    {
    }

    /// It always ends: with no room at all, only one instruction's operands are on chip at a time.
    Attempt withHeadroom()
    {
        // Where spills are needed anyway, they make room for a few more tiles, so that transfers overlap the work.
        SpillLimits limits{percent(m_policy.toleratedNeed), percent(m_policy.toleratedNeed)};
        limits.kept.sbuf = std::clamp(percent(m_policy.keptWithTiles).sbuf
                                          - typicalTileOf(m_analysis.module) * m_policy.spareTiles / 100,
                                      percent(m_policy.leastKept).sbuf, limits.kept.sbuf);
        // The real compiler spills no more of a kernel than it must, as its traffic shows, even if little then
        // overlaps.
        if (hasGivenOrder(m_analysis.module))
            limits = {percent(m_policy.room), percent(m_policy.room)};

        Room retreat{m_planned.sbuf * m_policy.firstRetreat / 100, m_planned.psum / 8};
        Attempt result = spilled(limits);
        Room room = percent(m_policy.room);

        while (const std::optional<Memory> full = timeAndPack(result, room)) {
            ensure(room.in(*full) > Bytes(), "one instruction's operands can be packed");
            room.in(*full) = std::max(room.in(*full) - retreat.in(*full), Bytes());
            retreat.in(*full) += retreat.in(*full) / 8 + Bytes(1);
            const Bytes most = room.in(*full);
            limits.kept.in(*full) = std::min(limits.kept.in(*full), most);
            // A module that spills keeps its headroom. With none, nothing would overlap.
            const bool keepsHeadroom = *full == Memory::Sbuf && result.graph.spillBytes > Bytes();
            limits.tolerated.in(*full) = keepsHeadroom ? limits.kept.sbuf : std::min(limits.tolerated.in(*full), most);
            if (result.spills.peak.in(*full) > limits.tolerated.in(*full))
                result = spilled(limits);
        }
        return result;
    }

    /// Headroom is worth spills only if it saves time. This is the module with none, if it then moves clearly fewer
    /// bytes and is about as fast.
    std::optional<Attempt> withoutHeadroom(const Attempt& rival)
    {
        // Far past the capacity, a little more of it cannot save much.
        if (rival.spills.unspilledPeak.sbuf > m_planned.sbuf * 2)
            return std::nullopt;
        Attempt result = spilled({m_planned, m_planned});
        if (result.graph.spillBytes > Bytes()
            && result.graph.hbmBytes > rival.graph.hbmBytes * (100 - m_policy.worthwhileSaving) / 100)
            return std::nullopt;
        for (const Room room : {percent(m_policy.room), percent(m_policy.toleratedNeed), Room()}) {
            result.timetable = timed(result, room);
            if (result.timetable.end > rival.timetable.end * (100 + m_policy.toleratedLoss) / 100)
                break;
            if (!overflowOf(result))
                return result;
        }
        return std::nullopt;
    }

    /// The machine strays from the plan, and then waits for any address that the plan reuses at once. Where half of
    /// SBUF is to spare, each rests for a while first.
    void spreadOut(Attempt& work) const
    {
        const auto isHigh = [&](const Residency& stay) {
            return stay.memory == Memory::Sbuf && stay.address + stay.size > m_capacity.sbuf / 2;
        };
        if (std::ranges::any_of(work.spills.residencies, isHigh))
            return;
        Timetable rested{.lives = work.timetable.lives, .openingOrder = work.timetable.openingOrder};
        for (Life& life : rested.lives)
            life.until += m_target.dmaLatency * m_policy.rest / 100;
        if (Residencies spread = work.spills.residencies; pack(spread, rested, Memory::Sbuf, m_capacity.sbuf, m_stop))
            work.spills.residencies = std::move(spread);
    }

private:
    Room percent(std::int64_t share) const { return {m_planned.sbuf * share / 100, m_planned.psum}; }

    Attempt spilled(SpillLimits limits) const
    {
        SpillPlan spills = planSpills(m_analysis, m_order, m_target, limits, m_stop);
        TaskGraph graph = buildTaskGraph(m_analysis, m_order, spills.residencies, m_target, m_stop);
        relieve(graph, m_reliefs);
        return {std::move(spills), std::move(graph)};
    }

    Timetable timedBy(const Priorities& priorities, const Attempt& work, Room room) const
    {
        return listSchedule(work.graph, work.spills.residencies, priorities, m_target, m_policy, room, m_stop);
    }

    /// With much room, loads run so far ahead that they hold up the transfers that are needed now. Less may be better.
    Timetable timed(const Attempt& work, Room room)
    {
        const Priorities byOrder = prioritiesByOrder(work.graph, m_order);
        Timetable best = timedBy(byOrder, work, room);
        Room less = room;
        for (Cycles behind = best.behindEarlyLoads;;) {
            const Cycles heldUp = std::min(behind, best.end - best.busiestLane);
            const Bytes spare = less.sbuf - work.spills.peak.sbuf;
            if (heldUp * 100 <= best.end * m_policy.toleratedHoldUp || spare * 100 < less.sbuf * m_policy.leastSpare)
                break;
            less.sbuf = work.spills.peak.sbuf + spare * m_policy.spareAfterHoldUp / 100;
            Timetable tighter = timedBy(byOrder, work, less);
            if (tighter.end * 100 > best.end * (100 + m_policy.toleratedLoss))
                break;
            behind = tighter.behindEarlyLoads;
            if (tighter.end < best.end) {
                best = std::move(tighter);
                room = less;
            }
        }
        return replanned(std::move(best), work, room);
    }

    /// A timetable shows what can overlap, and leads another for as long as that pays, or until some lane is nearly
    /// always busy. Attempts differ little, so what gained nothing in one is not tried in the next.
    Timetable replanned(Timetable best, const Attempt& work, Room room)
    {
        const auto isCloseEnough = [&] { return best.end <= best.busiestLane * (100 + m_policy.closeEnough) / 100; };
        if (!m_replanningPays || isCloseEnough())
            return best;
        m_replanningPays = false;
        for (bool pays = true; pays && !isCloseEnough();) {
            Timetable next = timedBy(prioritiesByStart(work.graph, best.startOrder), work, room);
            m_replanningPays = m_replanningPays || next.end < best.end - best.end / m_policy.leastGain;
            pays = next.end * 100 < best.end * (100 - m_policy.worthAnotherPlan);
            if (next.end < best.end)
                best = std::move(next);
        }
        return best;
    }

    /// Packs both memories, and returns the first that overflows.
    std::optional<Memory> overflowOf(Attempt& work) const
    {
        for (const Memory memory : onChipMemories) {
            if (!pack(work.spills.residencies, work.timetable, memory, m_capacity.in(memory), m_stop))
                return memory;
        }
        return std::nullopt;
    }

    std::optional<Memory> timeAndPack(Attempt& work, Room room)
    {
        work.timetable = timed(work, room);
        return overflowOf(work);
    }

    const Analysis& m_analysis;
    const Order& m_order;
    const Target& m_target;
    const SchedulePolicy& m_policy;
    const InstructionReliefs& m_reliefs;
    const std::stop_token& m_stop;
    Room m_capacity;
    Room m_planned;
    bool m_replanningPays = true;
};

Scheduled scheduleSection(const Analysis& analysis, const Target& target, const SchedulePolicy& policy,
                          const std::stop_token& stop, const InstructionReliefs& reliefs)
{
    Order order = orderByNeed(analysis, Variation(target));
    Attempts attempts(analysis, order, target, policy, reliefs, stop);
    Attempt chosen = attempts.withHeadroom();
    if (chosen.graph.spillBytes > Bytes()) {
        if (std::optional<Attempt> tight = attempts.withoutHeadroom(chosen))
            chosen = *std::move(tight);
    }
    attempts.spreadOut(chosen);
    Assembly assembly =
        assemble(analysis.module, chosen.graph, chosen.timetable, std::move(chosen.spills.residencies), stop);
    const Bytes peakScratchHbm = peakScratchHbmOf(analysis, order, assembly.program);
    return {std::move(order),
            std::move(assembly.program),
            std::move(assembly.firstSteps),
            std::move(chosen.graph.opened),
            std::move(chosen.graph.used),
            chosen.spills.peak.sbuf,
            peakScratchHbm};
}

} // namespace

Scheduled schedule(const Analysis& analysis, const Target& target, const SchedulePolicy& policy,
                   const std::stop_token& stop, const InstructionReliefs& reliefs)
{
    const Sections sections(analysis.module);
    if (sections.count() == 1)
        return scheduleSection(analysis, target, policy, stop, reliefs);

    // Sections that are alike stand together, so only the last one's schedule is kept.
    struct {
        std::optional<Module> module;
        InstructionReliefs reliefs;
        Scheduled scheduled;
    } last;
    Scheduled whole;
    for (const SectionId id : sections.ids()) {
        CutOut cut = sections.cutOut(id);
        InstructionReliefs own;
        for (InstructionId at = sections.firstOf(id); !reliefs.empty() && at != sections.endOf(id); ++at.value)
            own.add(reliefs[at]);
        if (!last.module || !areAlike(*last.module, cut.module) || last.reliefs != own) {
            last.scheduled = scheduleSection(Analysis(cut.module, stop), target, policy, stop, own);
            last.module = std::move(cut.module);
            last.reliefs = std::move(own);
        }
        append(whole, last.scheduled, cut.wholeTensors);
        whole.peakScratchHbm =
            std::max(whole.peakScratchHbm, last.scheduled.peakScratchHbm + sections.sharedBytesIn(id));
    }
    return whole;
}

} // namespace pga
