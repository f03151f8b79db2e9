// Neighbouring windows of phases are joined in rounds, and each joined window is interleaved throughout. Beside that
// runs the best order so far, which takes over an interleaving only where that lowers the pressure on SBUF. So a join
// that gains nothing by itself can still lead to a wider one that does.
//
// Say that layers A, B and C hand over large tensors. Interleaving B with C does not help while all of A's result
// waits on chip. Interleaving all three does, unless their weights together take more room than that result.

#include "core/passes/fuse/schedule.h"

#include "core/base/support/stop.h"
#include "core/passes/fuse/phases.h"
#include "core/passes/fuse/pressure.h"

namespace pga {
namespace {

/// Each round at most doubles a window. Six bound the work at six passes, and allow 64 phases in one window.
constexpr int maxRounds = 6;

/// A place in the consumer's order: "just before its instruction number so-and-so".
using Slot = std::uint32_t;
constexpr Slot noSlot = std::numeric_limits<Slot>::max();

class Scheduler {
public:
    Scheduler(const Analysis& analysis, const Successors& successors, Phases phases, const Target& target,
              const std::stop_token& stop)
        : m_module(analysis.module)
        , m_successors(successors)
        , m_order(std::move(phases.order))
        , m_best(m_order)
        , m_gauge(m_module, m_order, target)
        , m_slots(m_order.size(), noSlot)
        , m_follows(m_order.size(), noSlot)
        , m_stop(stop)
    {
        for (std::size_t index = 0; index < phases.phases.size(); ++index) {
            const Phase& phase = phases.phases[index];
            const std::size_t end = index + 1 < phases.phases.size() ? phases.phases[index + 1].begin : m_order.size();
            m_windows.push_back({.begin = phase.begin, .end = end, .handedOver = phase.handedOver});
        }
    }

    std::vector<InstructionId> run() &&
    {
        for (int round = 0; round < maxRounds; ++round)
            joinNeighbours();
        return std::move(m_best);
    }

private:
    struct Window {
        std::size_t begin = 0;
        std::size_t end = 0;
        Bytes handedOver{}; ///< From the window before. Zero if the two are not to be joined.
    };

    /// One round, in which each window is joined to at most one other.
    void joinNeighbours()
    {
        std::vector<std::size_t> seams;
        for (std::size_t index = 1; index < m_windows.size(); ++index) {
            if (m_windows[index].handedOver > Bytes(0))
                seams.push_back(index);
        }
        std::ranges::stable_sort(seams, std::greater(), [&](std::size_t seam) { return m_windows[seam].handedOver; });

        std::vector<bool> joined(m_windows.size() + 1);
        for (const std::size_t seam : seams) {
            throwIfStopped(m_stop);
            if (joined[seam - 1] || joined[seam + 1])
                continue;
            joined[seam] = tryJoin(m_windows[seam - 1], m_windows[seam]);
            m_windows[seam].handedOver = {};
        }
        std::size_t kept = 0;
        for (std::size_t index = 0; index < m_windows.size(); ++index) {
            if (!joined[index])
                m_windows[kept++] = m_windows[index];
        }
        m_windows.resize(kept);
    }

    bool tryJoin(Window& producer, const Window& consumer)
    {
        const std::span<InstructionId> window(m_order.data() + producer.begin, consumer.end - producer.begin);
        const std::vector<InstructionId> interleaved = interleave(window, consumer.begin - producer.begin);
        const std::span<InstructionId> best = std::span(m_best).subspan(producer.begin, window.size());
        const Pressure apart = m_gauge.measure(best, producer.begin);
        const Pressure together = m_gauge.measure(interleaved, producer.begin);
        if (together.missingPsumBanks > apart.missingPsumBanks)
            return false;
        std::ranges::copy(interleaved, window.begin());
        if (together < apart)
            std::ranges::copy(interleaved, best.begin());

        producer.end = consumer.end;
        return true;
    }

    /// The consumer keeps its order, and each of the producer's instructions goes as late as it can.
    std::vector<InstructionId> interleave(std::span<const InstructionId> window, std::size_t producerSize)
    {
        const std::span<const InstructionId> producer = window.first(producerSize);
        const std::span<const InstructionId> consumer = window.subspan(producerSize);
        slotConsumer(consumer);
        pullTowardsUsers(producer);
        slotSideWork(producer);
        pullTowardsUsers(producer);

        // The consumer's own instructions go after all that is slotted before them.
        for (std::size_t index = 0; index < consumer.size(); ++index)
            m_slots[consumer[index]] = static_cast<Slot>(index);
        const auto keyOf = [&](InstructionId id) { return std::min<std::size_t>(m_slots[id], consumer.size()); };
        std::vector<InstructionId> result = sortedByKey(window, consumer.size() + 1, keyOf);
        for (const InstructionId id : window)
            m_slots[id] = noSlot;
        return result;
    }

    /// Nothing is slotted into the middle of an accumulation, or each fused layer would hold a PSUM bank.
    void slotConsumer(std::span<const InstructionId> consumer)
    {
        for (std::size_t index = 0; index < consumer.size(); ++index)
            m_slots[consumer[index]] = static_cast<Slot>(index);
        Slot safe = 0;
        Slot busyUntil = 0;
        for (const InstructionId id : consumer) {
            if (m_slots[id] > busyUntil)
                safe = m_slots[id];
            m_slots[id] = safe;
            if (!writesPsum(m_module.instructions[id]))
                continue;
            for (const InstructionId later : m_successors[id]) {
                if (m_slots[later] != noSlot)
                    busyUntil = std::max(busyUntil, m_slots[later]);
            }
        }
    }

    bool writesPsum(const Instruction& instruction) const
    {
        return std::ranges::any_of(m_module.outputsOf(instruction), [&](const Operand& output) {
            return output.isAccess() && m_module.tensors[output.tensor].memory == Memory::Psum;
        });
    }

    void pullTowardsUsers(std::span<const InstructionId> producer)
    {
        for (std::size_t index = producer.size(); index-- > 0;) {
            Slot& slot = m_slots[producer[index]];
            for (const InstructionId later : m_successors[producer[index]])
                slot = std::min(slot, m_slots[later]);
        }
    }

    /// Work that the consumer does not need, such as a save, follows right after what it uses.
    void slotSideWork(std::span<const InstructionId> producer)
    {
        for (const InstructionId id : producer)
            m_follows[id] = noSlot;
        for (const InstructionId id : producer) {
            if (m_slots[id] == noSlot)
                m_slots[id] = m_follows[id];
            if (m_slots[id] == noSlot)
                continue;
            for (const InstructionId later : m_successors[id])
                m_follows[later] = m_follows[later] == noSlot ? m_slots[id] : std::max(m_follows[later], m_slots[id]);
        }
    }

    const Module& m_module;
    const Successors& m_successors;
    std::vector<InstructionId> m_order; // Each window is interleaved throughout.
    std::vector<InstructionId> m_best;
    std::vector<Window> m_windows;
    PressureGauge m_gauge;
    IdVector<InstructionId, Slot> m_slots; // noSlot outside the window being interleaved.
    IdVector<InstructionId, Slot> m_follows;
    const std::stop_token& m_stop;
};

} // namespace

std::vector<InstructionId> schedule(const Analysis& analysis, const IdVector<TensorId, TensorRole>& roles,
                                    const Target& target, const std::stop_token& stop)
{
    const Successors successors = successorsOf(analysis);
    return Scheduler(analysis, successors, findPhases(analysis, roles, successors), target, stop).run();
}

} // namespace pga
