// Each engine and each DMA queue is a stream of steps, and only the first step of each can start. The machine starts
// whichever of those is due first, so that time only moves forward.
//
// Say that Vector has a copy that waits for a load, and then a fill that waits for nothing. The fill cannot go around
// the copy: Vector stands idle until the load has signalled. The DMA engines are shared, though. While Sync's queue
// holds ten loads, a save from another queue is served after the load that is under way.

#include "core/machine/program/execute.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/machine/cost/cost_cache.h"
#include "core/machine/cost/tensor_pace.h"
#include "core/machine/program/resources.h"
#include "core/machine/target/variation.h"

#include <fmt/format.h>

namespace pga {
namespace {

/// A count with its history. Signals are noted when their steps start, and so ahead of their time.
class Semaphore {
public:
    struct Rise {
        Cycles time;
        std::int64_t total = 0;
        StepId by;
    };

    void reserve(std::size_t signals) { m_rises.reserve(signals); }
    std::int64_t total() const { return m_rises.empty() ? 0 : m_rises.back().total; }

    /// For a value from 1 to the total.
    const Rise& riseTo(std::int64_t value) const
    {
        // Engines count in ones, which saves the search.
        if (total() == std::ssize(m_rises))
            return m_rises[static_cast<std::size_t>(value - 1)];
        return *std::ranges::lower_bound(m_rises, value, {}, &Rise::total);
    }

    /// Returns whether it overtakes a signal that was noted before.
    bool add(Cycles time, std::int64_t amount, StepId by)
    {
        auto place = m_rises.end();
        for (; place != m_rises.begin() && std::prev(place)->time > time; --place)
            std::prev(place)->total += amount;
        const bool overtakes = place != m_rises.end();
        m_rises.insert(place, {time, (place == m_rises.begin() ? 0 : std::prev(place)->total) + amount, by});
        return overtakes;
    }

private:
    std::vector<Rise> m_rises; // In order of time.
};

using StreamId = Id<struct StreamTag>;

/// The steps of one engine, or of one DMA queue.
struct Stream {
    std::span<const StepId> left;
    Cycles due = never; ///< The first of those cannot start before this.
    Wait unmet{}; ///< If it is never due, this is why, unless it is a transfer that has had no trigger.
    std::uint64_t lastTurn = 0; ///< Of those that are due together, the one that has waited longest goes first.
    Cycles lastStart{};
    Cycles lastSignal{};
    StepId lastStep{};
};

class Machine {
public:
    Machine(const Module& module, const Program& program, const Target& target, const Reliefs& reliefs)
        : m_module(module)
        , m_program(program)
        , m_target(target)
        , m_reliefs(reliefs)
        , m_variation(target)
        , m_pace(target)
        , m_stepsOf(engineCount + program.queues.size(),
                    [&](const auto& add) {
                        for (const StepId id : program.steps.ids())
                            add(streamOf(program.steps[id]), id);
                    })
        , m_streams(m_stepsOf.keyCount())
        , m_semaphores(program.semaphores.size())
    {
        m_runs.resize(program.steps.size());
        m_result.startOrder.reserve(program.steps.size());
        IdVector<SemaphoreId, std::size_t> signals(m_semaphores.size());
        for (const Step& step : program.steps) {
            if (step.signal.semaphore.valid())
                ++signals[step.signal.semaphore];
        }
        for (const SemaphoreId id : signals.ids())
            m_semaphores[id].reserve(signals[id]);
    }

    Execution run(const std::stop_token& stop) &&
    {
        findCosts(stop);
        for (const StreamId id : m_streams.ids()) {
            m_streams[id].left = m_stepsOf[id];
            review(m_streams[id]);
        }
        for (Stream* next = &earliest(); next->due != never; next = &earliest()) {
            throwIfStopped(stop);
            advance(*next);
        }
        refuseEndlessWaits();
        return std::move(m_result);
    }

private:
    using Hold = Resources<StepId>::Hold;

    static StreamId streamOf(const Step& step)
    {
        return StreamId(step.action == Action::Transfer ? engineCount + step.queue.value
                                                        : indexOf(laneOf(step.engine)));
    }

    void findCosts(const std::stop_token& stop)
    {
        IdVector<CostId, Cost>& costs = m_result.costs;
        const CostId nothing = costs.add({});
        const CostId tableLoad = costs.add({tableLoadCost(m_target)});
        std::array<std::array<CostId, 2>, engineCount> triggers;
        CostCache cache(m_module, m_target, Operands::AsGiven, costs);
        for (const StepId id : m_program.steps.ids()) {
            throwIfStopped(stop);
            const Step& step = m_program.steps[id];
            StepRun& run = m_runs[id];
            if (step.isTrigger()) {
                const bool isStatic = step.action == Action::StaticTrigger;
                CostId& cost = triggers[indexOf(laneOf(step.engine))][isStatic ? 1 : 0];
                if (!cost.valid())
                    cost = costs.add(
                        {isStatic ? staticTriggerCost(step.engine, m_target) : triggerCost(step.engine, m_target)});
                run.cost = cost;
            } else if (step.action == Action::Transfer) {
                prepareTransfer(step, run, cache);
            } else if (step.action == Action::Run) {
                run.cost = cache.of(m_module.instructions[step.instruction]);
            } else {
                run.cost = step.action == Action::LoadTable ? tableLoad : nothing;
            }
        }
    }

    void prepareTransfer(const Step& step, StepRun& run, CostCache& cache)
    {
        const Spill* spill = step.spill.valid() ? &m_program.spills[step.spill] : nullptr;
        const bool isAdded = spill != nullptr && m_module.tensors[spill->tensor].onChip();
        const Instruction& instruction = m_module.instructions[step.instruction];
        run.cost = isAdded ? cache.ofSpill(spill->bytes, spill->rows.length(), spill->isSave) : cache.of(instruction);
        const Cost& cost = m_result.costs[run.cost];
        std::int64_t first = 0;
        if (cost.preferred.partitions < partitionCount)
            first = isAdded ? spill->rows.begin % partitionCount : firstPartitionOf(m_module, instruction);
        const Interval engines = dmaEnginesOf(first, cost.preferred.partitions, m_target);
        run.firstEngine = static_cast<std::uint8_t>(engines.begin);
        run.endEngine = static_cast<std::uint8_t>(engines.end);
        run.ready = never;
        m_result.hbmBytes += cost.hbmBytes;
        m_result.spillBytes += spill ? cost.hbmBytes : Bytes();
    }

    Stream& earliest()
    {
        return *std::ranges::min_element(m_streams, {},
                                         [](const Stream& stream) { return std::pair(stream.due, stream.lastTurn); });
    }

    /// Works out when a stream's next step has what it waits for.
    void review(Stream& stream)
    {
        stream.due = never;
        stream.unmet = {};
        if (stream.left.empty())
            return;
        const StepId id = stream.left.front();
        StepRun& run = m_runs[id];
        if (m_program.steps[id].action != Action::Transfer) {
            run.ready = {};
            run.blocker = {};
        }
        for (const Wait& wait : m_program.waits[id]) {
            if (m_semaphores[wait.semaphore].total() < wait.value) {
                stream.unmet = wait;
                return;
            }
            if (wait.value == 0)
                continue;
            if (const Semaphore::Rise& rise = m_semaphores[wait.semaphore].riseTo(wait.value); rise.time > run.ready) {
                run.ready = rise.time;
                run.blocker = rise.by;
                run.waitedForSpace = wait.isForSpace;
            }
        }
        stream.due = std::max(run.ready, stream.lastStart);
    }

    /// Starts the stream's next step, unless something that it needs is taken.
    void advance(Stream& stream)
    {
        const StepId id = stream.left.front();
        const Step& step = m_program.steps[id];
        StepRun& run = m_runs[id];
        const LaneCost cost = costOn(step, m_result.costs[run.cost]);
        Hold hold = bottleneckOf(step, run, cost);
        if (hold.until > stream.due) {
            stream.due = hold.until;
            return;
        }
        run.start = stream.due;
        if (run.start > run.ready) {
            run.blocker = hold.until == run.start ? hold.user : stream.lastStep;
            run.waitedForSpace = false;
        }
        stream.left = stream.left.subspan(1);
        stream.lastStart = run.start;
        stream.lastTurn = ++m_turns;
        if (step.action == Action::Synchronise)
            pass(stream, step, run);
        else
            start(stream, id, cost);
        review(stream);
    }

    static LaneCost costOn(const Step& step, const Cost& cost)
    {
        if (step.action == Action::Transfer)
            return cost.preferred;
        const Lane lane = laneOf(step.engine);
        LaneCost own = cost.alternative && cost.alternative->lane == lane ? *cost.alternative : cost.preferred;
        own.lane = lane;
        return own;
    }

    Hold bottleneckOf(const Step& step, const StepRun& run, const LaneCost& cost) const
    {
        return step.action == Action::Transfer ? m_resources.bottleneckOf(cost, {run.firstEngine, run.endEngine})
                                               : m_resources.bottleneckOf(cost);
    }

    /// A step that only synchronises takes no time, and hands the blame on to what it waited for.
    void pass(Stream& stream, const Step& step, StepRun& run)
    {
        run.end = run.available = run.start;
        stream.lastStep = run.blocker;
        signal(step.signal, run.start, run.blocker);
    }

    void start(Stream& stream, StepId id, LaneCost cost)
    {
        const Step& step = m_program.steps[id];
        StepRun& run = m_runs[id];
        const Relief relief = m_reliefs.empty() ? Relief() : m_reliefs[id];
        relief.applyTo(cost);
        const bool isPaced = cost.lane == Lane::Tensor && step.action == Action::Run;
        run.end = run.start + (isPaced ? m_pace.run(run.start, cost.busy, cost.partitions) : cost.busy);
        if (step.action == Action::Transfer) {
            const Cycles spacing =
                step.signal.semaphore.valid() ? Relief::keptOf(m_target.dmaSpacing, relief.latency) : Cycles();
            m_resources.take(cost, {run.firstEngine, run.endEngine}, {run.end, id}, spacing);
        } else {
            m_resources.take(cost, {run.end, id});
        }
        stream.lastStep = id;
        m_result.startOrder.push_back(id);
        if (run.end > m_result.end) {
            m_result.end = run.end;
            m_result.last = id;
        }
        if (step.isTrigger()) {
            run.available = run.end + m_variation.triggerLatencyOf(id.value - m_sectionStart.value, cost.latency);
            release(id);
        } else {
            // A stream's steps complete in order, or a count would not tell which are done.
            run.available = stream.lastSignal = std::max(run.end + cost.latency, stream.lastSignal);
        }
        if (m_hasSections && step.action == Action::Run
            && m_module.operationOf(m_module.instructions[step.instruction]).endsSection)
            beginSection(StepId(id.value + 1));
        signal(step.signal, step.isTrigger() ? run.end : run.available, id);
    }

    /// Nothing carries over, so that a section takes as long wherever it stands.
    void beginSection(StepId first)
    {
        m_sectionStart = first;
        m_pace = TensorPace(m_target);
        m_resources = {};
        for (Stream& stream : m_streams)
            stream.lastTurn = 0;
    }

    void release(StepId trigger)
    {
        const IdVector<StepId, Step>& steps = m_program.steps;
        for (StepId id(trigger.value + 1); id != steps.nextId() && steps[id].action == Action::Transfer; ++id.value) {
            m_runs[id].ready = m_runs[trigger].available;
            m_runs[id].blocker = trigger;
            if (Stream& queue = m_streams[streamOf(steps[id])]; queue.left.front() == id)
                review(queue);
        }
    }

    void signal(Signal signal, Cycles time, StepId by)
    {
        if (!signal.semaphore.valid())
            return;
        Semaphore& semaphore = m_semaphores[signal.semaphore];
        const bool overtakes = semaphore.add(time, signal.amount, by);
        for (Stream& stream : m_streams) {
            if (overtakes || (stream.unmet.semaphore == signal.semaphore && stream.unmet.value <= semaphore.total()))
                review(stream);
        }
    }

    /// A wait for more than all the signals together is the fault itself. The others may only follow from it.
    void refuseEndlessWaits() const
    {
        if (std::ranges::all_of(m_streams, [](const Stream& stream) { return stream.left.empty(); }))
            return;
        IdVector<SemaphoreId, std::int64_t> most(m_semaphores.size());
        for (const Step& step : m_program.steps) {
            if (step.signal.semaphore.valid())
                most[step.signal.semaphore] += step.signal.amount;
        }
        const auto isHopeless = [&](const Stream& stream) {
            return stream.unmet.semaphore.valid() && std::cmp_greater(stream.unmet.value, most[stream.unmet.semaphore]);
        };
        const Stream& stream = *std::ranges::max_element(m_streams, {}, [&](const Stream& each) {
            return std::pair(isHopeless(each), each.unmet.semaphore.valid());
        });
        const Step& step = m_program.steps[stream.left.front()];
        const auto [semaphore, value, isForSpace] = stream.unmet;
        throw Error(ErrorKind::Invalid,
                    fmt::format("the {} engine{}", nameOf(step.engine),
                                step.instruction.valid() ? ", at " + m_module.nameOf(step.instruction) : ""),
                    fmt::format("its wait never ends: it needs semaphore {} to reach {}, {}",
                                m_program.semaphores[semaphore], value,
                                isHopeless(stream)
                                    ? fmt::format("and all signals together come to {}", most[semaphore])
                                    : fmt::format("which stays at {} while the engines wait for each other",
                                                  m_semaphores[semaphore].total())));
    }

    const Module& m_module;
    const Program& m_program;
    const Target& m_target;
    const Reliefs& m_reliefs;
    Variation m_variation;
    TensorPace m_pace;
    Lists<StreamId, StepId> m_stepsOf;
    IdVector<StreamId, Stream> m_streams;
    IdVector<SemaphoreId, Semaphore> m_semaphores;
    Resources<StepId> m_resources;
    std::uint64_t m_turns = 0;
    bool m_hasSections = std::ranges::any_of(m_module.tables->operations, &Operation::endsSection);
    StepId m_sectionStart{0};
    Execution m_result;
    IdVector<StepId, StepRun>& m_runs = m_result.runs;
};

} // namespace

Execution execute(const Module& module, const Program& program, const Target& target, const std::stop_token& stop,
                  const Reliefs& reliefs)
{
    return Machine(module, program, target, reliefs).run(stop);
}

} // namespace pga
