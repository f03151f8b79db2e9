#include "core/passes/profile/task_graph.h"

#include "core/base/analysis/precedence.h"
#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/machine/cost/cost_cache.h"
#include "core/passes/profile/allocation.h"

#include <map>
#include <unordered_map>

namespace pga {
namespace {

class GraphBuilder {
public:
    GraphBuilder(const Analysis& analysis, const Order& order, const Residencies& residencies, const Target& target)
        : m_analysis(analysis)
        , m_module(analysis.module)
        , m_order(order)
        , m_residencies(residencies)
        , m_target(target)
        , m_stays(m_module.tensors.size())
    {
    }

    TaskGraph build(const std::stop_token& stop) &&
    {
        m_edges.reserve(m_module.operands.size() * 5 / 4);
        m_used.reserve(m_module.operands.size());
        addInstructions(stop);
        const auto addEdge = [&](InstructionId earlier, InstructionId later, Precedence why) {
            precede(TaskId(earlier.value), TaskId(later.value), why == Precedence::Overwrite);
        };
        forEachPrecedence(m_analysis, addEdge, Accumulators::ByEngine);

        ResidencyId next(0);
        for (const Position position : m_order.instructions.ids()) {
            throwIfStopped(stop);
            for (; next != m_residencies.nextId() && m_residencies[next].first == position; ++next.value)
                m_stays[m_residencies[next].tensor].push(next);
            const InstructionId id = m_order.instructions[position];
            for (const OperandId access : m_module.instructions[id].operandIds())
                addAccess(id, access);
        }
        putBarrierLast();
        m_graph.dependents = Lists<TaskId, Dependence>::fromPairs(m_graph.tasks.size(), m_edges);
        m_graph.dependenceCounts.resize(m_graph.tasks.size());
        for (const auto& [earlier, dependence] : m_edges)
            ++m_graph.dependenceCounts[dependence.later];
        m_graph.opened = Lists<TaskId, ResidencyId>::fromPairs(m_graph.tasks.size(), m_opened);
        m_graph.used = Lists<TaskId, ResidencyId>::fromPairs(m_graph.tasks.size(), m_used);
        return std::move(m_graph);
    }

private:
    /// The residencies of one tensor so far.
    struct Stays {
        ResidencyId current;
        std::vector<ResidencyId> earlier;

        void push(ResidencyId next)
        {
            if (current.valid())
                earlier.push_back(current);
            current = next;
        }
    };

    struct Reloaded {
        Interval columns;
        TaskId task;
    };

    /// The data of one write that has left the chip.
    struct SpilledValue {
        Box box;
        Bytes bytesInHbm;
        TaskId home; ///< The save, or the load that can be repeated.
        ResidencyId reloadedInto;
        std::vector<Reloaded> reloaded; ///< Ascending, and disjoint.
    };

    void precede(TaskId earlier, TaskId later, bool isForSpace = false)
    {
        m_edges.push_back({earlier, {later, isForSpace, m_onlyLanes[later]}});
    }

    TaskId add(const Task& task)
    {
        const Cost& cost = m_graph.costs[task.cost];
        m_onlyLanes.add(cost.alternative ? std::nullopt : std::optional(cost.preferred.lane));
        return m_graph.tasks.add(task);
    }

    /// The barrier that ends a section follows each task that nothing else follows.
    void putBarrierLast()
    {
        const TaskId last(m_module.instructions.size() - 1);
        if (!last.valid() || !m_module.operationOf(m_module.instructions[InstructionId(last.value)]).endsSection)
            return;
        m_graph.tasks[last].endsSection = true;
        IdSet<TaskId> followed(m_graph.tasks.size());
        for (const auto& [earlier, dependence] : m_edges)
            followed.insert(earlier);
        for (const TaskId task : m_graph.tasks.ids()) {
            if (task != last && !followed.contains(task))
                precede(task, last);
        }
    }

    /// Gives a transfer its DMA engines and its trigger.
    void prepareTransfer(Task& task, std::int64_t firstPartition, Engine engine)
    {
        if (engine < Engine::Scalar || engine > Engine::Sync)
            engine = Engine::Sync;
        CostId& trigger = m_triggers[indexOf(laneOf(engine))][task.isStatic ? 1 : 0];
        if (!trigger.valid())
            trigger = m_graph.costs.add(
                {task.isStatic ? staticTriggerCost(engine, m_target) : triggerCost(engine, m_target)});
        task.trigger = trigger;
        const Interval engines = dmaEnginesOf(firstPartition, m_graph.costs[task.cost].preferred.partitions, m_target);
        task.firstEngine = static_cast<std::uint8_t>(engines.begin);
        task.endEngine = static_cast<std::uint8_t>(engines.end);
    }

    void addInstructions(const std::stop_token& stop)
    {
        m_graph.tasks.reserve(m_module.instructions.size() * 9 / 8);
        m_graph.hasGivenOrder = hasGivenOrder(m_module);
        for (const InstructionId id : m_module.instructions.ids()) {
            throwIfStopped(stop);
            const Instruction& instruction = m_module.instructions[id];
            Task task{.cost = m_costs.of(instruction),
                      .instruction = id,
                      .onlyBringsData = onlyBringsData(m_module, instruction),
                      .isStatic = m_module.operationOf(instruction).hasStaticDescriptors};
            m_graph.hbmBytes += m_graph.costs[task.cost].hbmBytes;
            if (const LaneCost cost = m_graph.costs[task.cost].preferred; cost.lane == Lane::Dma)
                prepareTransfer(task, cost.partitions == partitionCount ? 0 : firstPartitionOf(m_module, instruction),
                                instruction.engine);
            add(task);
        }
    }

    void addAccess(InstructionId instruction, OperandId access)
    {
        const TensorId tensor = m_module.operands[access].tensor;
        if (!tensor.valid() || !m_stays[tensor].current.valid())
            return;
        const Stays& stays = m_stays[tensor];
        const TaskId task(instruction.value);
        const std::span<const OperandId> sources = m_analysis.dataflow.sourcesOf(access);
        if (sources.empty() || !stays.earlier.empty())
            m_opened.emplace_back(task, stays.current);
        m_used.emplace_back(task, stays.current);
        if (stays.earlier.empty())
            return;
        const Position arrival = m_residencies[stays.current].first;
        for (const OperandId source : sources) {
            if (m_order.positions[m_analysis.accesses.instructionOf(source)] < arrival)
                reload(spilledValueOf(source), access, task);
        }
        // An input or a constant that was on chip from the start has no write to save.
        if (m_analysis.dataflow.readsUnwritten(access) && m_module.tensors[tensor].kind != TensorKind::Internal)
            reload(initialValueOf(tensor), access, task);
    }

    Box boxOf(OperandId access) const
    {
        const Operand& operand = m_module.operands[access];
        return hullOf(m_module, operand, m_analysis.dataflow.pitchOf(operand.tensor));
    }

    SpilledValue& initialValueOf(TensorId id)
    {
        const Tensor& tensor = m_module.tensors[id];
        const SpilledValue whole{.box = {{0, tensor.rows}, {0, tensor.rowBytes.value}}, .bytesInHbm = tensor.bytes()};
        return m_spilled.try_emplace(m_module.operands.size() + id.value, whole).first->second;
    }

    /// A write is saved the first time that some of it must be reloaded.
    SpilledValue& spilledValueOf(OperandId write)
    {
        const auto [entry, isNew] = m_spilled.try_emplace(write.value);
        SpilledValue& value = entry->second;
        if (!isNew)
            return value;
        const InstructionId writer = m_analysis.accesses.instructionOf(write);
        const Operand& operand = m_module.operands[write];
        value.box = boxOf(write);
        value.home = TaskId(writer.value);
        if (isReloadable(m_analysis, write)) {
            value.bytesInHbm = m_graph.costs[m_graph.tasks[value.home].cost].hbmBytes;
            return value;
        }
        value.bytesInHbm = Bytes(m_module.patternOf(operand).elements() * sizeOf(operand.dtype));
        const TaskId save = addSpill(writer, {operand.tensor, true, value.bytesInHbm, value.box.rows});
        precede(value.home, save);
        value.home = save;
        const std::vector<ResidencyId>& earlier = m_stays[operand.tensor].earlier;
        const auto written = std::ranges::lower_bound(earlier, m_order.positions[writer], {},
                                                      [&](ResidencyId id) { return m_residencies[id].last; });
        ensure(written != earlier.end(), "what is reloaded was written during an earlier stay");
        m_used.emplace_back(save, *written);
        return value;
    }

    /// Brings back the columns of a value that an access reads, less those that are back already. Reads that creep
    /// along it would take a DMA for every few bytes, so those bring a shortest run, which costs no more.
    void reload(SpilledValue& value, OperandId access, TaskId reader)
    {
        const TensorId tensor = m_module.operands[access].tensor;
        const ResidencyId residency = m_stays[tensor].current;
        if (value.reloadedInto != residency) {
            value.reloadedInto = residency;
            value.reloaded.clear();
        }
        Interval wanted = boxOf(access).columns.intersection(value.box.columns);
        const Residency& stay = m_residencies[residency];
        const std::int64_t lastEnd =
            std::max(std::min(value.box.columns.end, (stay.firstColumn + stay.size).value), wanted.end);
        auto next = std::ranges::upper_bound(value.reloaded, wanted.begin, {},
                                             [](const Reloaded& part) { return part.columns.end; });
        for (; !wanted.empty(); wanted.begin = next++->columns.end) {
            if (next == value.reloaded.end() || next->columns.begin > wanted.begin) {
                const std::int64_t limit = next == value.reloaded.end() ? lastEnd : next->columns.begin;
                const bool goesOn = next != value.reloaded.begin() && std::prev(next)->columns.end == wanted.begin;
                const std::int64_t leastEnd = wanted.begin + (goesOn ? m_target.dmaShortestRun.value : 0);
                const Interval missing{wanted.begin, std::min(std::max(wanted.end, leastEnd), limit)};
                const Bytes bytes(scaled(value.bytesInHbm.value, missing.length(), value.box.columns.length()));
                const TaskId load =
                    addSpill(m_analysis.accesses.instructionOf(access), {tensor, false, bytes, value.box.rows});
                if (value.home.valid())
                    precede(value.home, load);
                m_opened.emplace_back(load, residency);
                next = value.reloaded.insert(next, {missing, load});
            }
            precede(next->task, reader);
        }
    }

    TaskId addSpill(InstructionId instruction, const Spill& spill)
    {
        Task task{.cost = m_costs.ofSpill(spill.bytes, spill.rows.length(), spill.isSave),
                  .instruction = instruction,
                  .spill = m_graph.spills.add(spill),
                  .onlyBringsData = !spill.isSave,
                  .isStatic = true}; // As the real compiler's spills are, on every target.
        m_graph.hbmBytes += spill.bytes;
        m_graph.spillBytes += spill.bytes;
        prepareTransfer(task, spill.rows.begin % partitionCount, Engine::Unassigned);
        return add(task);
    }

    const Analysis& m_analysis;
    const Module& m_module;
    const Order& m_order;
    const Residencies& m_residencies;
    const Target& m_target;

    TaskGraph m_graph;
    CostCache m_costs{m_module, m_target, Operands::AsGiven, m_graph.costs};
    IdVector<TaskId, std::optional<Lane>> m_onlyLanes; // Nothing for a task that has a choice.
    std::array<std::array<CostId, 2>, engineCount> m_triggers; // Dynamic and static.
    std::vector<std::pair<TaskId, Dependence>> m_edges;
    IdVector<TensorId, Stays> m_stays;
    std::vector<std::pair<TaskId, ResidencyId>> m_opened;
    std::vector<std::pair<TaskId, ResidencyId>> m_used;
    std::unordered_map<std::size_t, SpilledValue> m_spilled; // By write; initial values come after those.
};

} // namespace

TaskGraph buildTaskGraph(const Analysis& analysis, const Order& order, const Residencies& residencies,
                         const Target& target, const std::stop_token& stop)
{
    return GraphBuilder(analysis, order, residencies, target).build(stop);
}

void relieve(TaskGraph& graph, const InstructionReliefs& reliefs)
{
    std::map<std::pair<CostId, Relief>, CostId> relieved;
    const auto replace = [&](CostId& id, Relief relief) {
        CostId& known = relieved[{id, relief}];
        if (!known.valid()) {
            Cost cost = graph.costs[id];
            relief.applyTo(cost.preferred);
            if (cost.alternative)
                relief.applyTo(*cost.alternative);
            known = graph.costs.add(cost);
        }
        id = known;
    };
    for (const InstructionId id : reliefs.ids()) {
        Task& task = graph.tasks[TaskId(id.value)];
        if (reliefs[id] == Relief())
            continue;
        replace(task.cost, reliefs[id]);
        if (task.isTransfer())
            replace(task.trigger, reliefs[id].ofItsTrigger());
    }
}

} // namespace pga
