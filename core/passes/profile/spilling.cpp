// Walks the instructions in order. When what is on chip passes the room, it evicts the tensor whose absence costs least
// for how long it lasts. An evicted tensor is gone from its last use on, which may free space that an earlier eviction
// was meant to free, so a second walk takes back each eviction that is no longer needed.
//
// Say that SBUF has room for three tiles and holds A, B and C, when an instruction reads B and writes D. If C is needed
// next and A only much later, A is evicted. It gets a new residency when it is next used, and the task graph adds its
// save and its reload.

#include "core/passes/profile/spilling.h"

#include "core/base/support/stop.h"
#include "core/machine/cost/space.h"
#include "core/passes/profile/allocation.h"
#include "core/passes/profile/narrowing.h"
#include "core/passes/profile/peak_tree.h"

namespace pga {
namespace {

using UseId = Id<struct UseTag>;

/// An instruction needs a tensor on chip.
struct Use {
    TensorId tensor;
    Position position;
    UseId next{}; ///< Of the same tensor.
    bool isEvictedAfter = false;
};

class SpillPlanner {
public:
    SpillPlanner(const Analysis& analysis, const Order& order, const Target& target, const std::stop_token& stop)
        : m_analysis(analysis)
        , m_module(analysis.module)
        , m_order(order)
        , m_target(target)
        , m_stop(stop)
        , m_states(m_module.tensors.size())
    {
        listUses();
    }

    SpillPlan run(SpillLimits limits) &&
    {
        SpillPlan plan;
        for (const Memory memory : onChipMemories) {
            plan.unspilledPeak.in(memory) = highestOf(stepsOf(memory));
            if (plan.unspilledPeak.in(memory) > limits.tolerated.in(memory)) {
                if (const Bytes kept = limits.kept.in(memory); kept > Bytes())
                    keepWhatFits(evict(memory, kept), memory, kept);
                else
                    evictAfterEveryUse(memory);
            }
        }
        plan.residencies = residencies();
        plan.peak = plan.unspilledPeak;
        if (std::ranges::any_of(plan.residencies, &Residency::isEvicted)) {
            narrowStays(plan.residencies, m_analysis, m_order, m_target);
            for (const Memory memory : onChipMemories)
                plan.peak.in(memory) = peakOf(plan.residencies, memory);
        }
        return plan;
    }

private:
    struct State {
        Bytes size{};
        UseId latest{};
        Memory memory = Memory::Hbm;
        std::optional<std::size_t> slot{}; ///< In m_residents.
        bool needsSave = false;
    };

    void listUses()
    {
        for (const TensorId id : m_module.tensors.ids()) {
            if (const Tensor& tensor = m_module.tensors[id]; tensor.onChip())
                m_states[id] = {.size = allocatedSizeOf(tensor, m_target), .memory = tensor.memory};
        }
        m_uses.reserve(m_module.operands.size());
        IdVector<TensorId, UseId> latestUses(m_module.tensors.size());
        for (const Position position : m_order.instructions.ids()) {
            for (const Operand& operand : m_module.operandsOf(m_module.instructions[m_order.instructions[position]])) {
                if (!operand.isAccess() || m_states[operand.tensor].size == Bytes())
                    continue;
                UseId& latest = latestUses[operand.tensor];
                if (latest.valid() && m_uses[latest].position == position)
                    continue;
                if (latest.valid())
                    m_uses[latest].next = m_uses.nextId();
                latest = m_uses.add({.tensor = operand.tensor, .position = position});
            }
        }
    }

    /// By how much the bytes in use change at each position.
    std::vector<Bytes> stepsOf(Memory memory) const
    {
        std::vector<Bytes> steps(m_order.instructions.size() + 1);
        for (const Use& use : m_uses) {
            if (const State& state = m_states[use.tensor]; state.memory == memory) {
                steps[use.position.value] += state.size;
                const bool stays = use.next.valid() && !use.isEvictedAfter;
                steps[stays ? m_uses[use.next].position.value : use.position.value + 1] -= state.size;
            }
        }
        return steps;
    }

    static Bytes highestOf(std::vector<Bytes> steps)
    {
        std::partial_sum(steps.begin(), steps.end(), steps.begin());
        return std::ranges::max(steps);
    }

    Bytes peakOf(const Residencies& residencies, Memory memory) const
    {
        std::vector<Bytes> steps(m_order.instructions.size() + 1);
        for (const Residency& residency : residencies) {
            if (residency.memory == memory) {
                steps[residency.first.value] += residency.size;
                steps[residency.last.value + 1] -= residency.size;
            }
        }
        return highestOf(std::move(steps));
    }

    /// Returns the uses after which a tensor leaves.
    std::vector<UseId> evict(Memory memory, Bytes limit)
    {
        std::vector<UseId> evictions;
        m_residents.clear();
        m_inUse = {};
        for (UseId first(0), end(0); first != m_uses.nextId(); first = end) {
            throwIfStopped(m_stop);
            const Position now = m_uses[first].position;
            for (; end != m_uses.nextId() && m_uses[end].position == now; ++end.value) {
                if (stateOf(end).memory == memory)
                    bringIn(end);
            }
            while (m_inUse > limit) {
                const TensorId victim =
                    std::ranges::min(m_residents, {}, [&](TensorId id) { return evictionCost(id, now); });
                State& state = m_states[victim];
                if (state.latest >= first)
                    break;
                m_uses[state.latest].isEvictedAfter = true;
                evictions.push_back(state.latest);
                state.needsSave = false;
                takeOut(state);
            }
            for (const UseId id : idRange<UseId>(first.value, end.value)) {
                if (stateOf(id).memory == memory && !m_uses[id].next.valid())
                    takeOut(stateOf(id));
            }
        }
        return evictions;
    }

    void evictAfterEveryUse(Memory memory)
    {
        for (Use& use : m_uses)
            use.isEvictedAfter = use.isEvictedAfter || (use.next.valid() && m_states[use.tensor].memory == memory);
    }

    State& stateOf(UseId use) { return m_states[m_uses[use].tensor]; }

    void bringIn(UseId use)
    {
        State& state = stateOf(use);
        if (!std::exchange(state.latest, use).valid())
            state.needsSave = !isOnlyLoaded(m_uses[use].tensor);
        if (!state.slot) {
            state.slot = m_residents.size();
            m_residents.push_back(m_uses[use].tensor);
            m_inUse += state.size;
        }
    }

    void takeOut(State& state)
    {
        m_residents[*state.slot] = m_residents.back();
        m_states[m_residents.back()].slot = state.slot;
        m_residents.pop_back();
        state.slot.reset();
        m_inUse -= state.size;
    }

    bool isOnlyLoaded(TensorId id) const
    {
        const OperandId first = m_analysis.accesses.of(id).front();
        return m_analysis.accesses.isWrite(first) && isReloadable(m_analysis, first);
    }

    /// Belady's rule, weighed by the traffic for each byte freed. A tensor that was used just now costs more, as its
    /// save is still under way. The instruction's own operands cost most. Ties go by use, so numbering plays no part.
    std::pair<std::int64_t, UseId> evictionCost(TensorId id, Position now) const
    {
        constexpr std::int64_t precision = std::int64_t{1} << 30;
        constexpr std::int64_t triggerAsBytes = 512; // A trigger takes about as long as this much a partition.
        const State& state = m_states[id];
        const Use& latest = m_uses[state.latest];
        if (latest.position == now)
            return {std::numeric_limits<std::int64_t>::max(), state.latest};
        const std::int64_t away = m_uses[latest.next].position.value - now.value;
        const std::int64_t idle = now.value - latest.position.value;
        const std::int64_t traffic =
            (state.needsSave ? 2 : 1) * (precision + precision * triggerAsBytes / state.size.value);
        return {(traffic + traffic * 2 / (idle + 1)) / away, state.latest};
    }

    void keepWhatFits(std::vector<UseId> evictions, Memory memory, Bytes limit)
    {
        PeakTree inUse(stepsOf(memory));
        std::ranges::reverse(evictions);
        for (const UseId id : evictions) {
            Use& use = m_uses[id];
            const Bytes size = m_states[use.tensor].size;
            const std::size_t begin = use.position.value + 1;
            const std::size_t end = m_uses[use.next].position.value;
            if (inUse.over(0, begin + 1).rise + inUse.over(begin + 1, end).peak + size > limit)
                continue;
            use.isEvictedAfter = false;
            inUse.add(begin, size);
            inUse.add(end, Bytes() - size);
        }
    }

    Residencies residencies() const
    {
        Residencies all;
        all.reserve(m_module.tensors.size());
        IdVector<TensorId, ResidencyId> current(m_module.tensors.size());
        for (const Use& use : m_uses) {
            ResidencyId& id = current[use.tensor];
            if (!id.valid() || all[id].isEvicted)
                id = all.add({.tensor = use.tensor,
                              .memory = m_states[use.tensor].memory,
                              .size = m_states[use.tensor].size,
                              .first = use.position});
            all[id].last = use.position;
            all[id].isEvicted = use.isEvictedAfter;
        }
        return all;
    }

    const Analysis& m_analysis;
    const Module& m_module;
    const Order& m_order;
    const Target& m_target;
    const std::stop_token& m_stop;
    IdVector<TensorId, State> m_states;
    IdVector<UseId, Use> m_uses; // In order of position.
    std::vector<TensorId> m_residents;
    Bytes m_inUse;
};

} // namespace

SpillPlan planSpills(const Analysis& analysis, const Order& order, const Target& target, SpillLimits limits,
                     const std::stop_token& stop)
{
    return SpillPlanner(analysis, order, target, stop).run(limits);
}

} // namespace pga
