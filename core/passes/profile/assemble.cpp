// Each engine counts its finished instructions in a semaphore, and each DMA queue its transfers, as the real compiler
// has them do. A stream finishes in order, so of all that a step needs from one stream only the last is waited for.
//
// Say that a copy on Vector reads what matmuls 3 and 4 wrote, into an address that save 2 reads from. It waits for
// Tensor to reach 4 and for the queue to reach 2. The next copy, which reads matmul 3 again, needs no wait at all.

#include "core/passes/profile/assemble.h"

#include "core/base/support/stop.h"
#include "core/machine/cost/activation_tables.h"

namespace pga {
namespace {

/// A semaphore for each engine, and then one for each engine's queue.
constexpr std::size_t semaphoreCount = 2 * engineCount;

/// For each semaphore, twice the count to wait for, and one more if that is for data.
struct Needs {
    std::array<std::uint32_t, semaphoreCount> marks{};

    void add(SemaphoreId semaphore, std::uint32_t count, bool isForSpace)
    {
        marks[semaphore.value] = std::max(marks[semaphore.value], 2 * count + (isForSpace ? 0 : 1));
    }
    void add(const Needs& other) { std::ranges::transform(marks, other.marks, marks.begin(), std::ranges::max); }
};

/// What the tasks that have not begun need so far. Few of them need anything at a time, so they share the room.
class PendingNeeds {
public:
    explicit PendingNeeds(std::size_t tasks)
        : m_slotOf(tasks)
    {
    }

    Needs& of(TaskId task)
    {
        Slot& slot = m_slotOf[task];
        if (!slot.valid() && m_free.empty()) {
            slot = m_slots.add({});
        } else if (!slot.valid()) {
            slot = m_free.back();
            m_free.pop_back();
        }
        return m_slots[slot];
    }

    Needs take(TaskId task)
    {
        const Slot slot = m_slotOf[task];
        if (!slot.valid())
            return {};
        m_free.push_back(slot);
        return std::exchange(m_slots[slot], {});
    }

private:
    using Slot = Id<struct NeedsSlotTag>;

    IdVector<TaskId, Slot> m_slotOf;
    IdVector<Slot, Needs> m_slots;
    std::vector<Slot> m_free;
};

/// Who had each address of a memory last.
class LastTenants {
public:
    /// Calls visit(residency) for each that the newcomer replaces.
    template <typename Visit>
    void moveIn(ResidencyId newcomer, Interval addresses, const Visit& visit)
    {
        const auto first = std::ranges::upper_bound(m_plots, addresses.begin, {}, &Plot::end);
        auto last = first;
        for (; last != m_plots.end() && last->begin < addresses.end; ++last)
            visit(last->tenant);
        std::array<Plot, 3> parts{};
        std::size_t count = 0;
        if (first != last && first->begin < addresses.begin)
            parts[count++] = {first->begin, addresses.begin, first->tenant};
        parts[count++] = {addresses.begin, addresses.end, newcomer};
        if (first != last && std::prev(last)->end > addresses.end)
            parts[count++] = {addresses.end, std::prev(last)->end, std::prev(last)->tenant};
        if (std::cmp_equal(last - first, count))
            std::copy_n(parts.begin(), count, first);
        else
            m_plots.insert(m_plots.erase(first, last), parts.begin(), parts.begin() + count);
    }

private:
    struct Plot {
        std::int64_t begin = 0;
        std::int64_t end = 0;
        ResidencyId tenant;
    };

    std::vector<Plot> m_plots; // Ascending, and disjoint.
};

class Assembler {
public:
    Assembler(const Module& module, const TaskGraph& graph, const Timetable& timetable, Residencies residencies)
        : m_module(module)
        , m_graph(graph)
        , m_timetable(timetable)
        , m_needs(graph.tasks.size())
        , m_places(residencies.size())
    {
        m_program.residencies = std::move(residencies);
        m_program.spills = graph.spills;
        // A few more, for the loads of tables.
        const auto transfers = static_cast<std::size_t>(std::ranges::count_if(graph.tasks, &Task::isTransfer));
        const std::size_t steps = graph.tasks.size() + transfers + graph.tasks.size() / 32;
        m_program.steps.reserve(steps);
        m_program.waits.reserve(steps, steps / 2);
        m_result.firstSteps.resize(graph.tasks.size());
        for (std::size_t lane = 0; lane < engineCount; ++lane)
            m_program.semaphores.add(std::string(nameOf(engineOf(static_cast<Lane>(lane)))));
        for (const SemaphoreId engine : m_program.semaphores.ids()) {
            const QueueId queue = m_program.queues.add("q" + m_program.semaphores[engine]);
            m_program.semaphores.add(m_program.queues[queue]);
        }
    }

    Assembly run(const std::stop_token& stop) &&
    {
        const std::vector<TaskId> tableLoads = firstUsersOfTables();
        auto nextLoad = tableLoads.begin();
        for (const TaskId task : m_timetable.startOrder) {
            throwIfStopped(stop);
            if (nextLoad != tableLoads.end() && *nextLoad == task) {
                m_program.add({Action::LoadTable, Engine::Scalar, m_graph.tasks[task].instruction});
                ++nextLoad;
            }
            add(task);
        }
        return std::move(m_result);
    }

private:
    struct Place {
        bool isTaken = false;
        Needs cleared; ///< When the earlier tenants of its addresses are gone.
        Needs used; ///< When its own users so far are done.
    };

    /// A table stays for as long as one has all the functions since it was loaded. That takes the fewest loads.
    std::vector<TaskId> firstUsersOfTables() const
    {
        IdVector<OperationId, TableSet> tables;
        for (const Operation& operation : m_module.tables->operations)
            tables.add(tablesFor(operation));
        std::vector<TaskId> users;
        TableSet possible = 0;
        for (const TaskId task : m_timetable.startOrder) {
            if (m_graph.tasks[task].isTransfer())
                continue;
            const OperationId operation = m_module.instructions[m_graph.tasks[task].instruction].operation;
            if (m_module.tables->operations[operation].loadsTable)
                possible = everyTable;
            if (tables[operation] == everyTable)
                continue;
            possible &= tables[operation];
            if (possible == 0) {
                users.push_back(task);
                possible = tables[operation];
            }
        }
        return users;
    }

    void add(TaskId id)
    {
        const Task& task = m_graph.tasks[id];
        const Lane lane = laneCostOf(m_graph, m_timetable, id).lane;
        Needs needs = m_needs.take(id);
        for (const ResidencyId residency : m_graph.opened[id])
            needs.add(clearingOf(residency));
        for (std::size_t semaphore = 0; task.endsSection && semaphore < semaphoreCount; ++semaphore)
            needs.add(SemaphoreId(semaphore), m_counts[semaphore], false);
        const Signal signal{SemaphoreId(indexOf(lane) + (task.isTransfer() ? engineCount : 0))};
        Step step{.engine = engineOf(lane), .instruction = task.instruction, .spill = task.spill};
        if (task.isTransfer()) {
            step.action = task.isStatic ? Action::StaticTrigger : Action::Trigger;
            m_result.firstSteps[id] = m_program.add(step, waitsFor(needs, lane, true));
            m_program.add(
                {Action::Transfer, step.engine, step.instruction, step.spill, QueueId(indexOf(lane)), signal});
        } else {
            step.signal = signal;
            m_result.firstSteps[id] = m_program.add(step, waitsFor(needs, lane, false));
        }
        const std::uint32_t count = ++m_counts[signal.semaphore.value];
        for (const Dependence& dependence : m_graph.dependents[id]) {
            if (!followsUnbidden(dependence, task.isTransfer() ? Lane::Dma : lane, laneOfWork(dependence.later)))
                m_needs.of(dependence.later).add(signal.semaphore, count, dependence.isForSpace);
        }
        for (const ResidencyId residency : m_graph.used[id])
            m_places[residency].used.add(signal.semaphore, count, true);
    }

    Lane laneOfWork(TaskId task) const
    {
        return m_graph.tasks[task].isTransfer() ? Lane::Dma : laneCostOf(m_graph, m_timetable, task).lane;
    }

    const Needs& clearingOf(ResidencyId id)
    {
        Place& place = m_places[id];
        if (!std::exchange(place.isTaken, true)) {
            const Residency& residency = m_program.residencies[id];
            (residency.memory == Memory::Psum ? m_inPsum : m_inSbuf)
                .moveIn(id, {residency.address.value, (residency.address + residency.size).value},
                        [&](ResidencyId earlier) { place.cleared.add(m_places[earlier].used); });
        }
        return place.cleared;
    }

    /// Those that the engine has not waited for already.
    std::span<const Wait> waitsFor(const Needs& needs, Lane lane, bool isTrigger)
    {
        m_waits.clear();
        for (std::size_t semaphore = 0; semaphore < semaphoreCount; ++semaphore) {
            const Wait wait{SemaphoreId(semaphore), needs.marks[semaphore] / 2, needs.marks[semaphore] % 2 == 0};
            std::uint32_t& known = m_known[indexOf(lane)][semaphore];
            if (wait.value > known && (isTrigger || semaphore != indexOf(lane) || !wait.isForSpace)) {
                known = wait.value;
                m_waits.push_back(wait);
            }
        }
        return m_waits;
    }

    const Module& m_module;
    const TaskGraph& m_graph;
    const Timetable& m_timetable;
    Assembly m_result;
    Program& m_program = m_result.program;
    PendingNeeds m_needs;
    IdVector<ResidencyId, Place> m_places;
    LastTenants m_inSbuf;
    LastTenants m_inPsum;
    std::array<std::uint32_t, semaphoreCount> m_counts{};
    std::array<std::array<std::uint32_t, semaphoreCount>, engineCount> m_known{};
    std::vector<Wait> m_waits;
};

} // namespace

Assembly assemble(const Module& module, const TaskGraph& graph, const Timetable& timetable, Residencies residencies,
                  const std::stop_token& stop)
{
    return Assembler(module, graph, timetable, std::move(residencies)).run(stop);
}

} // namespace pga
