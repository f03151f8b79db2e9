#include "core/passes/verify/verify_trace.h"

#include "core/passes/verify/byte_history.h"
#include "core/passes/verify/verify_timing.h"

#include <fmt/format.h>

#include <map>

namespace pga {
namespace {

using Stay = Trace::Stay;

class TraceVerifier {
public:
    TraceVerifier(const Module& module, const Target& target, const Trace& trace)
        : m_module(module)
        , m_history(module)
        , m_target(target)
        , m_trace(trace)
        , m_runs(m_module.instructions.size())
        , m_positions(m_module.instructions.size())
        , m_stays(m_module.tensors.size())
        , m_reloads(m_module.tensors.size())
    {
    }

    std::string faultWith(const Score& score) &&
    {
        checkEvents(score);
        checkStays();
        checkDisjoint(Memory::Sbuf);
        checkDisjoint(Memory::Psum);
        for (const Position position : m_trace.order.ids())
            m_positions[m_trace.order[position]] = position;
        for (const InstructionId id : m_runs.ids()) {
            if (m_fault.empty())
                checkInstruction(id);
        }
        report(faultOfTiming(m_module, m_target, m_trace.events));
        return m_fault;
    }

private:
    void report(std::string fault)
    {
        if (m_fault.empty())
            m_fault = std::move(fault);
    }

    void checkEvents(const Score& score)
    {
        Score sums{.cycles = Cycles()};
        for (const Event& event : m_trace.events) {
            if (event.end > score.cycles)
                report(fmt::format("{} ends after the module", m_module.nameOf(event.instruction)));
            sums.cycles += event.critical;
            sums.hbmBytes += event.hbmBytes;
            sums.spillBytes += event.isSpill() ? event.hbmBytes : Bytes();
            if (event.lane != Lane::DmaTrigger)
                record(event);
        }
        if (sums.cycles != score.cycles || sums.hbmBytes != score.hbmBytes || sums.spillBytes != score.spillBytes)
            report("the events do not add up to the score");
        for (const InstructionId id : m_runs.ids()) {
            if (!m_runs[id])
                report(fmt::format("{} never runs", m_module.nameOf(id)));
        }
    }

    void record(const Event& event)
    {
        if (event.kind == EventKind::SpillReload)
            m_reloads[event.spilled].push_back(&event);
        else if (event.kind == EventKind::Instruction && std::exchange(m_runs[event.instruction], &event) != nullptr)
            report(fmt::format("{} runs twice", m_module.nameOf(event.instruction)));
    }

    void checkStays()
    {
        for (const Stay& stay : m_trace.stays) {
            const Residency& residency = stay.residency;
            const Tensor& tensor = m_module.tensors[residency.tensor];
            const bool isPsum = tensor.memory == Memory::Psum;
            const Bytes capacity = isPsum ? m_target.psumBankBytes * m_target.psumBanks : m_target.sbufBytes;
            if (residency.address < Bytes(0) || residency.address + residency.size > capacity
                || (isPsum && residency.address.value % m_target.psumBankBytes.value != 0))
                report(fmt::format("'{}' does not fit its place", m_module.nameOf(residency.tensor)));
            m_stays[residency.tensor].push_back(&stay);
        }
    }

    void checkDisjoint(Memory memory)
    {
        const auto lifeOf = [](const Stay& stay) { return Interval{stay.from.value, stay.until.value}; };
        std::vector<const Stay*> arrivals;
        for (const Stay& stay : m_trace.stays) {
            if (m_module.tensors[stay.residency.tensor].memory == memory && !lifeOf(stay).empty())
                arrivals.push_back(&stay);
        }
        std::ranges::stable_sort(arrivals, {}, [&](const Stay* stay) { return lifeOf(*stay).begin; });
        std::map<Bytes, const Stay*> tenants; // By the end of their addresses. They never overlap.
        for (const Stay* stay : arrivals) {
            const Bytes end = stay->residency.address + stay->residency.size;
            auto other = tenants.upper_bound(stay->residency.address);
            for (; other != tenants.end() && other->second->residency.address < end; other = tenants.erase(other)) {
                if (lifeOf(*other->second).overlaps(lifeOf(*stay)))
                    report(fmt::format("'{}' and '{}' share an address", m_module.nameOf(stay->residency.tensor),
                                       m_module.nameOf(other->second->residency.tensor)));
            }
            tenants.emplace(end, stay);
        }
    }

    /// From the end of one event until another lane can have heard of it.
    Cycles latencyOf(const Event& event) const
    {
        if (event.lane == Lane::Dma)
            return m_target.dmaCompletion;
        if (event.lane == Lane::Tensor)
            return m_target.matmulLatency + m_target.handover;
        return m_module.operationOf(m_module.instructions[event.instruction]).loadsTable ? Cycles() : m_target.handover;
    }

    void checkInstruction(InstructionId id)
    {
        const Event& run = *m_runs[id];
        const Cycles start = run.trigger.valid() ? m_trace.events[run.trigger].start : run.start;
        for (const InstructionId earlier : m_history.predecessors[id]) {
            const Event& before = *m_runs[earlier];
            if (start < before.end)
                report(fmt::format("{} starts before {} has ended", m_module.nameOf(id), m_module.nameOf(earlier)));
            if ((before.lane != run.lane || run.lane == Lane::Dma) && start < before.end + latencyOf(before))
                report(
                    fmt::format("{} starts within the latency of {}", m_module.nameOf(id), m_module.nameOf(earlier)));
        }
        for (const OperandId access : m_module.instructions[id].operandIds()) {
            const TensorId tensor = m_module.operands[access].tensor;
            if (!tensor.valid() || !m_module.tensors[tensor].onChip())
                continue;
            if (const std::string_view fault = faultOfAccess(id, access, tensor); !fault.empty())
                report(fmt::format("{} uses '{}', which {}", m_module.nameOf(id), m_module.nameOf(tensor), fault));
        }
    }

    /// It works from the pattern, and so apart from the profiler's footprints.
    bool holds(const Residency& residency, const Operand& access) const
    {
        const Tensor& tensor = m_module.tensors[access.tensor];
        if (residency.firstColumn == Bytes() && residency.size >= tensor.bytesPerPartition())
            return true;
        // Only a tensor that is spilled from SBUF may be there in part.
        if (tensor.memory != Memory::Sbuf || m_stays[access.tensor].size() == 1)
            return false;
        const std::int64_t size = sizeOf(access.dtype);
        const std::int64_t row = tensor.rowBytes.value;
        Interval columns{access.offset * size % row, access.offset * size % row + size};
        for (const auto& [step, count] : m_module.patternOf(access))
            (step < 0 ? columns.begin : columns.end) += step * size % row * (count - 1);
        const Interval held{residency.firstColumn.value, (residency.firstColumn + residency.size).value};
        return !access.isDynamic && tensor.rows <= partitionCount && held.contains(columns);
    }

    std::string_view faultOfAccess(InstructionId user, OperandId access, TensorId tensor) const
    {
        const auto found = std::ranges::lower_bound(m_stays[tensor], m_positions[user], {},
                                                    [](const Stay* stay) { return stay->residency.last; });
        if (found == m_stays[tensor].end() || (*found)->residency.first > m_positions[user])
            return "has no address";
        const Stay& stay = **found;
        if (!holds(stay.residency, m_module.operands[access]))
            return "has no room for those columns";
        const Event& run = *m_runs[user];
        if (run.start < stay.from || run.end > stay.until)
            return "is not on chip at that time";
        const InstructionId source = m_history.oldestSources[access];
        const bool needsReload = source.valid() && m_positions[source] < stay.residency.first;
        const auto reload = std::ranges::lower_bound(m_reloads[tensor], stay.from, {}, &Event::start);
        return needsReload && (reload == m_reloads[tensor].end() || (*reload)->end > run.start) ? "was not reloaded"
                                                                                                : "";
    }

    const Module& m_module;
    ByteHistory m_history;
    const Target& m_target;
    const Trace& m_trace;
    IdVector<InstructionId, const Event*> m_runs;
    IdVector<InstructionId, Position> m_positions;
    IdVector<TensorId, std::vector<const Stay*>> m_stays;
    IdVector<TensorId, std::vector<const Event*>> m_reloads;
    std::string m_fault;
};

} // namespace

std::string faultOfTrace(const Module& module, const Target& target, const Trace& trace, const Score& score)
{
    return TraceVerifier(module, target, trace).faultWith(score);
}

} // namespace pga
