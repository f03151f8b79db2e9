#pragma once

#include "core/machine/cost/lane.h"
#include "core/machine/program/execute.h"

namespace pga {

enum class EventKind : std::uint8_t { Instruction, SpillSave, SpillReload, TableLoad };

/// Why an event did not start sooner.
enum class WaitCause : std::uint8_t {
    None, ///< It starts at time 0.
    Data, ///< An engine had not finished its input, or its turn in a fixed sequence had not come.
    Engine, ///< Its engine, or one that excludes it, was busy.
    Dma, ///< A transfer had not arrived, or the trigger or the DMA engines were taken.
    BufferSpace, ///< There was no room for what it writes, or that was still being read.
    Spill, ///< A spill's save or reload was in the way.
};
constexpr std::size_t waitCauseCount = 6;

std::string_view nameOf(WaitCause cause);

using EventId = Id<struct EventTag>;

struct Event {
    EventKind kind = EventKind::Instruction;
    Lane lane = Lane::Dma;
    Engine engine = Engine::Sync; ///< Of a transfer, the one that triggered it.
    WaitCause cause = WaitCause::None;
    bool approximated = false;
    InstructionId instruction{}; ///< For a spill that was added, or a table, the one that it serves.
    TensorId spilled{}; ///< For saves and reloads. See Spill::tensor.
    EventId waitedFor{};
    EventId trigger{}; ///< Of a transfer.
    Cycles start{};
    Cycles end{}; ///< The lane is busy in [start, end).
    Cycles available{}; ///< When other lanes can use the result.
    Cycles waited{}; ///< In the queue if the lane was busy, and otherwise the lane's idle time before `start`.
    Cycles critical{}; ///< Its part of the critical path, up to the next event on it. These add up to `cycles`.
    Bytes hbmBytes{};
    Interval dmaEngines{}; ///< Those that a transfer occupies; empty on the other lanes.

    bool isSpill() const { return spilled.valid(); }
    /// Whether it is, or triggers, the instruction itself, and not something that the scheduler added for it.
    bool isOwnWork(const Module& module) const
    {
        return isSpill() ? !module.tensors[spilled].onChip() : kind == EventKind::Instruction;
    }
};

/// Receives the details of a profile, after the run.
class ProfileListener {
public:
    virtual ~ProfileListener() = default;

    /// What the machine ran. The events are its steps, in Execution::startOrder.
    virtual void onRun(const Program& program, const Execution& execution) = 0;
    /// The order in which space is planned, and urgency judged. Instructions may start out of it.
    virtual void onOrder(const IdVector<Position, InstructionId>& instructions) = 0;
    /// In order of start. The first has EventId 0.
    virtual void onEvent(const Event& event) = 0;
    /// In order of first position. The space is in use from the start of the first event to the end of the last.
    virtual void onResidency(const Residency& residency, Cycles from, Cycles until) = 0;
};

/// That of its event.
Lane laneOf(const Step& step);

/// A trigger is as approximate as the transfer that it starts.
bool isApproximated(const Program& program, const Execution& execution, StepId step);

void reportEvents(const Program& program, const Execution& execution, ProfileListener& listener);

/// A listener that keeps everything.
struct Trace final : ProfileListener {
    struct Stay {
        Residency residency;
        Cycles from;
        Cycles until;
    };

    Program program;
    Execution execution;
    IdVector<Position, InstructionId> order;
    IdVector<EventId, Event> events;
    std::vector<Stay> stays;

    void onRun(const Program& ran, const Execution& run) override
    {
        program = ran;
        execution = run;
    }
    void onOrder(const IdVector<Position, InstructionId>& instructions) override { order = instructions; }
    void onEvent(const Event& event) override { events.add(event); }
    void onResidency(const Residency& residency, Cycles from, Cycles until) override
    {
        stays.push_back({residency, from, until});
    }
};

} // namespace pga
