#include "core/passes/verify/verify_timing.h"

#include "core/base/analysis/module_stats.h"

#include <fmt/format.h>

#include <map>

namespace pga {
namespace {

class TimingVerifier {
public:
    TimingVerifier(const Module& module, const Target& target, const IdVector<EventId, Event>& events)
        : m_module(module)
        , m_target(target)
        , m_events(events)
    {
    }

    /// Call it in order of start.
    std::string_view faultOf(const Event& event)
    {
        if (event.lane == Lane::Dma)
            return faultOfTransfer(event);
        if (!takes(m_engines[event.engine], event))
            return "starts on an engine that is busy";
        if (event.lane == Lane::DmaTrigger || event.kind != EventKind::Instruction)
            return {};
        const Instruction& instruction = m_module.instructions[event.instruction];
        if (m_target.enginesSharePorts && !takesPorts(instruction, event))
            return "uses a port that another engine has";
        return event.end - event.start < shortestTimeOf(instruction, event.lane) ? "is faster than its engine" : "";
    }

private:
    static bool takes(Cycles& busyUntil, const Event& event)
    {
        return std::exchange(busyUntil, event.end) <= event.start;
    }

    bool takesPorts(const Instruction& instruction, const Event& event)
    {
        const auto takesPortOf = [&](Memory memory, Lane other) {
            const auto liesThere = [&](const Operand& operand) {
                return operand.isAccess() && m_module.tensors[operand.tensor].memory == memory;
            };
            return (event.lane != Lane::Vector && event.lane != other)
                || std::ranges::none_of(m_module.operandsOf(instruction), liesThere) || takes(m_ports[memory], event);
        };
        return takesPortOf(Memory::Sbuf, Lane::GpSimd) && takesPortOf(Memory::Psum, Lane::Scalar);
    }

    /// With every element at the best rate that the engine has for any type.
    Cycles shortestTimeOf(const Instruction& instruction, Lane lane) const
    {
        std::int64_t elements = 0;
        for (const Operand& result : m_module.outputsOf(instruction)) {
            if (result.isAccess())
                elements = std::max(elements, m_module.patternOf(result).elements() / partitionsOf(m_module, result));
        }
        const auto timeAt = [&](Clock clock, std::int64_t atOnce) {
            return Cycles(elements / atOnce * 1000 / clock.megahertz);
        };
        switch (lane) {
        case Lane::Tensor:
            return timeAt(m_target.tensorClock, 1);
        case Lane::Scalar:
            return timeAt(m_target.scalarClock, m_target.scalarHalfSpeedup);
        case Lane::Vector:
            return timeAt(m_target.vectorClock,
                          std::max({m_target.vectorHalfSpeedup, m_target.vectorFloat32Speedup, std::int64_t{2}}));
        default:
            return timeAt(m_target.gpSimdClock, 1);
        }
    }

    std::string_view faultOfTransfer(const Event& event)
    {
        const Interval engines = event.dmaEngines;
        if (engines.empty() || engines.begin < 0 || engines.end > m_target.dmaEngines)
            return "has no DMA engines of the target's";
        for (std::int64_t engine = engines.begin; engine < engines.end; ++engine) {
            if (!takes(m_dmaEngines[static_cast<std::size_t>(engine)], event))
                return "starts on a DMA engine that is busy";
        }
        // A copy within HBM counts its bytes twice, and is charged for both.
        if ((event.end - event.start).value
            < scaled(event.hbmBytes.value, 1000, m_target.dmaEngineRate.value * engines.length()))
            return "is faster than its DMA engines";
        // A schedule's seed shortens a latency by up to a quarter.
        const Cycles latency = std::min({m_target.dmaLatency, m_target.dmaLatencyOnGpSimd, m_target.dmaStaticLatency});
        const bool isTriggered = event.trigger.valid() && event.start >= m_events[event.trigger].end
            && event.start >= m_events[event.trigger].start + latency * 3 / 4;
        return isTriggered ? "" : "starts before its trigger has taken effect";
    }

    const Module& m_module;
    const Target& m_target;
    const IdVector<EventId, Event>& m_events;
    // Until when each is busy.
    std::map<Engine, Cycles> m_engines;
    std::map<Memory, Cycles> m_ports;
    std::array<Cycles, partitionCount> m_dmaEngines;
};

} // namespace

std::string faultOfTiming(const Module& module, const Target& target, const IdVector<EventId, Event>& events)
{
    TimingVerifier verifier(module, target, events);
    for (const Event& event : events) {
        if (const std::string_view fault = verifier.faultOf(event); !fault.empty())
            return fmt::format("{} {}", module.nameOf(event.instruction), fault);
    }
    return {};
}

} // namespace pga
