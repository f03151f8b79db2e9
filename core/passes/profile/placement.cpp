// Walks the program once. A tensor gets an address at its first access, and gives it up after its last. Short-lived
// tensors are packed up from address 0 and long-lived ones down from the top, so that tiles do not cut up the space
// that weights need. The operands of the current instruction are pinned: nothing may evict them.
//
// Say that SBUF has room for three tiles and holds A, B and C, when an instruction reads B and writes D. B is pinned.
// If C is needed next and A only much later, A is evicted and D takes its place. A gets a new residency when it is next
// used, and the task graph adds its save and its reload.

#include "core/passes/profile/placement.h"

#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/passes/profile/address_map.h"

namespace pga {
namespace {

class Placer {
public:
    Placer(const Analysis& analysis, const Target& target)
        : m_analysis(analysis)
        , m_module(analysis.module)
        , m_target(target)
        , m_sbuf(capacityOf(Memory::Sbuf, target))
        , m_psum(capacityOf(Memory::Psum, target))
        , m_states(m_module.tensors.size())
    {
        measureLifetimes();
    }

    Placement run(const std::stop_token& stop) &&
    {
        m_result.residencies.reserve(m_module.tensors.size());
        for (const InstructionId id : m_module.instructions.ids()) {
            throwIfStopped(stop);
            m_now = id;
            m_operands.clear();
            for (const Operand& operand : m_module.operandsOf(m_module.instructions[id])) {
                if (operand.isAccess() && m_states[operand.tensor].size > Bytes(0))
                    m_operands.push_back(operand.tensor);
            }
            admitOperands();
            for (const TensorId tensor : m_operands) {
                State& state = m_states[tensor];
                m_result.residencies[state.residency].last = id;
                if (--state.accessesLeft == 0)
                    vacate(tensor);
            }
        }
        ensure(m_sbufInUse == Bytes(), "each tensor gives up its space after its last access");
        return std::move(m_result);
    }

private:
    struct State {
        Bytes size; ///< Zero in HBM.
        ResidencyId residency;
        std::uint32_t accessesLeft = 0;
        InstructionId pinnedBy;
        bool isPsum = false;
        bool isLongLived = false;
        bool needsSave = false;
    };

    /// A tensor is long-lived if others that fill an eighth of SBUF are born during its life.
    void measureLifetimes()
    {
        std::vector<Bytes> bornBy(m_module.instructions.size() + 1);
        const auto positionOf = [&](OperandId access) {
            return std::size_t{m_analysis.accesses.instructionOf(access).value} + 1;
        };
        for (const TensorId id : m_module.tensors.ids()) {
            const std::span<const OperandId> accesses = m_analysis.accesses.of(id);
            const Tensor& tensor = m_module.tensors[id];
            if (!tensor.onChip() || accesses.empty())
                continue;
            m_states[id] = {.size = allocatedSizeOf(tensor, m_target),
                            .accessesLeft = static_cast<std::uint32_t>(accesses.size()),
                            .isPsum = tensor.memory == Memory::Psum,
                            .needsSave =
                                !m_analysis.accesses.isWrite(accesses[0]) || !isReloadable(m_analysis, accesses[0])};
            if (!m_states[id].isPsum)
                bornBy[positionOf(accesses.front())] += m_states[id].size;
        }
        std::partial_sum(bornBy.begin(), bornBy.end(), bornBy.begin());
        for (const TensorId id : m_module.tensors.ids()) {
            const std::span<const OperandId> accesses = m_analysis.accesses.of(id);
            State& state = m_states[id];
            state.isLongLived = state.size > Bytes(0) && !state.isPsum
                && bornBy[positionOf(accesses.back())] - bornBy[positionOf(accesses.front())] + state.size
                    > m_target.sbufBytes / 8;
        }
    }

    AddressMap& memoryOf(TensorId id) { return m_states[id].isPsum ? m_psum : m_sbuf; }

    void admitOperands()
    {
        for (const TensorId tensor : m_operands)
            m_states[tensor].pinnedBy = m_now;
        for (const TensorId tensor : m_operands) {
            if (m_states[tensor].residency.valid())
                continue;
            std::optional<std::int64_t> address = firstFit(tensor);
            if (!address && evictCheapestRun(tensor))
                address = firstFit(tensor);
            if (address)
                settle(tensor, *address);
            else
                repackOperands(tensor);
        }
    }

    std::optional<std::int64_t> firstFit(TensorId id)
    {
        const AddressMap& memory = memoryOf(id);
        const State& state = m_states[id];
        for (std::size_t index = 0; index < memory.size(); ++index) {
            const std::size_t segment = state.isLongLived ? memory.size() - 1 - index : index;
            if (const Interval range = memory.rangeOf(segment);
                !memory.tenantOf(segment).valid() && range.length() >= state.size.value)
                return state.isLongLived ? range.end - state.size.value : range.begin;
        }
        return std::nullopt;
    }

    /// Belady's rule, weighed by traffic. A tensor that was used just now costs more: its save is still under way.
    std::int64_t evictionCost(ResidencyId id) const
    {
        if (!id.valid())
            return 0;
        const Residency& residency = m_result.residencies[id];
        const State& state = m_states[residency.tensor];
        if (state.pinnedBy == m_now)
            return pinned;
        const OperandId nextUse = m_analysis.accesses.of(residency.tensor).last(state.accessesLeft).front();
        const std::int64_t away = m_analysis.accesses.instructionOf(nextUse).value - m_now.value;
        const std::int64_t idle = m_now.value - residency.last.value;
        constexpr std::int64_t precision = 1 << 22;
        const std::int64_t traffic = state.size.value * (state.needsSave ? 2 : 1) * precision;
        return (traffic + traffic * 2 / (idle + 1)) / away;
    }

    /// Slides a window over the segments, just wide enough for the tensor and with nothing pinned in it, and empties
    /// the
    /// cheapest. False if there is no such window.
    bool evictCheapestRun(TensorId id)
    {
        const AddressMap& memory = memoryOf(id);
        m_costs.clear();
        std::optional<Interval> best;
        std::int64_t bestCost = 0;
        std::int64_t cost = 0;
        for (std::size_t first = 0, last = 0; last < memory.size(); ++last) {
            m_costs.push_back(evictionCost(memory.tenantOf(last)));
            if (m_costs.back() == pinned) {
                first = last + 1;
                cost = 0;
                continue;
            }
            cost += m_costs.back();
            const auto runFrom = [&](std::size_t segment) {
                return Interval{memory.rangeOf(segment).begin, memory.rangeOf(last).end};
            };
            while (first < last && runFrom(first + 1).length() >= m_states[id].size.value)
                cost -= m_costs[first++];
            if (runFrom(first).length() >= m_states[id].size.value && (!best || cost < bestCost)) {
                best = runFrom(first);
                bestCost = cost;
            }
        }
        if (best)
            evict(memory, *best);
        return best.has_value();
    }

    void evict(const AddressMap& memory, Interval range)
    {
        while (!range.empty()) {
            const std::size_t segment = memory.segmentAt(range.begin);
            range.begin = memory.rangeOf(segment).end;
            if (const ResidencyId victim = memory.tenantOf(segment); victim.valid()) {
                Residency& residency = m_result.residencies[victim];
                residency.isEvicted = true;
                m_states[residency.tensor].needsSave = false;
                vacate(residency.tensor);
            }
        }
    }

    /// The instruction's other operands leave no gap that is wide enough. They fit side by side, so put them so.
    void repackOperands(TensorId stuck)
    {
        AddressMap& memory = memoryOf(stuck);
        m_operandsInMemory.clear();
        for (const TensorId tensor : m_operands) {
            // An instruction may name a tensor twice.
            if (&memoryOf(tensor) == &memory && std::ranges::count(m_operandsInMemory, tensor) == 0)
                m_operandsInMemory.push_back(tensor);
        }

        Bytes demand;
        for (const TensorId tensor : m_operandsInMemory) {
            const State& state = m_states[tensor];
            demand += state.size;
            if (!state.residency.valid())
                continue;
            // One that came for this instruction holds no data yet, so it can move for nothing.
            if (const Residency& residency = m_result.residencies[state.residency]; residency.first == m_now)
                memory.assign(rangeOf(residency), {});
            else
                evict(memory, rangeOf(residency));
        }
        ensure(demand <= capacityOf(m_module.tensors[stuck].memory, m_target), "an instruction's operands fit on chip");
        evict(memory, {0, demand.value});
        std::int64_t address = 0;
        for (const TensorId tensor : m_operandsInMemory) {
            const State& state = m_states[tensor];
            if (state.residency.valid()) {
                m_result.residencies[state.residency].address = Bytes(address);
                memory.assign(rangeOf(m_result.residencies[state.residency]), state.residency);
            } else {
                settle(tensor, address);
            }
            address += state.size.value;
        }
    }

    void settle(TensorId id, std::int64_t address)
    {
        State& state = m_states[id];
        const Residency residency{
            .tensor = id, .address = Bytes(address), .size = state.size, .first = m_now, .last = m_now};
        state.residency = m_result.residencies.add(residency);
        m_result.packedAtTop.extend(m_result.residencies.size(), state.isLongLived);
        memoryOf(id).assign(rangeOf(residency), state.residency);
        m_sbufInUse += state.isPsum ? Bytes() : state.size;
        m_result.peakSbuf = std::max(m_result.peakSbuf, m_sbufInUse);
    }

    void vacate(TensorId id)
    {
        State& state = m_states[id];
        memoryOf(id).assign(rangeOf(m_result.residencies[state.residency]), {});
        state.residency = {};
        m_sbufInUse -= state.isPsum ? Bytes() : state.size;
    }

    static constexpr std::int64_t pinned = -1;

    const Analysis& m_analysis;
    const Module& m_module;
    const Target& m_target;
    AddressMap m_sbuf;
    AddressMap m_psum;
    IdVector<TensorId, State> m_states;
    Placement m_result;
    Bytes m_sbufInUse;
    InstructionId m_now;
    std::vector<TensorId> m_operands; // Of the current instruction, on chip.
    std::vector<TensorId> m_operandsInMemory;
    std::vector<std::int64_t> m_costs;
};

} // namespace

Placement placeTightly(const Analysis& analysis, const Target& target, const std::stop_token& stop)
{
    return Placer(analysis, target).run(stop);
}

} // namespace pga
