#pragma once

#include "core/base/analysis/lattice.h"
#include "core/base/ir/module.h"
#include "core/base/support/lists.h"

namespace pga {

using StepId = Id<struct StepTag>;
using SemaphoreId = Id<struct SemaphoreTag>;
using QueueId = Id<struct QueueTag>;
using SpillId = Id<struct SpillTag>;

enum class Action : std::uint8_t {
    Run, ///< An instruction on the step's engine.
    LoadTable, ///< The Scalar engine fetches the table that the instruction's function is in.
    Trigger, ///< The engine works out the descriptors of the transfers that follow, and hands them to their queue.
    StaticTrigger, ///< The same with descriptors that the compiler wrote.
    Transfer, ///< The DMA engines move an instruction's data, or a spill's.
    Synchronise, ///< It only waits and signals.
};

/// A step starts only once the semaphore has counted up to `value`.
struct Wait {
    SemaphoreId semaphore{};
    std::uint32_t value = 0;
    bool isForSpace = false; ///< The step overwrites what others used, and does not read what they wrote.
};

/// What a step adds to a semaphore, once its result can be used.
struct Signal {
    SemaphoreId semaphore{}; ///< Not valid if it signals nothing.
    std::uint32_t amount = 1;
};

/// Data that goes out to HBM and comes back.
struct Spill {
    /// If it is on chip, the scheduler added the transfer, and the figures below describe it. If it is in HBM, it is
    /// the compiler's home for the data, and the transfer is the step's instruction.
    TensorId tensor{};
    bool isSave = false;
    Bytes bytes{};
    Interval rows{};
};

struct Step {
    Action action = Action::Run;
    Engine engine = Engine::Sync; ///< Of a transfer, the one that triggers it.
    InstructionId instruction{}; ///< For a save that was added, the write that it follows; for a reload, the read.
    SpillId spill{};
    QueueId queue{}; ///< Of a transfer.
    Signal signal{};

    bool isTrigger() const { return action == Action::Trigger || action == Action::StaticTrigger; }
};

using ResidencyId = Id<struct ResidencyTag>;

/// A place in the order that the scheduler gives the instructions.
using Position = Id<struct PositionTag>;

/// One stay of a tensor on chip. A spilled tensor has several.
struct Residency {
    TensorId tensor{};
    Memory memory = Memory::Sbuf;
    Bytes address{}; ///< Within each partition.
    Bytes size{}; ///< Rounded up to 8 bytes in SBUF, and to whole banks in PSUM.
    Bytes firstColumn{}; ///< Of the tensor, at `address`. A stay of a spilled one holds only the columns that it uses.
    Position first{};
    Position last{};
    bool isEvicted = false; ///< The tensor is needed again, in a later stay.
};

using Residencies = IdVector<ResidencyId, Residency>;

/// A module's instructions with every decision made: which engine runs each, in what order, and what it waits for.
/// Each engine and each DMA queue takes its own steps in the order that they have here. A trigger's transfers stand
/// right after it. Nothing else orders the steps, so the waits must cover the reuse of addresses too.
struct Program {
    IdVector<StepId, Step> steps;
    Lists<StepId, Wait> waits;
    IdVector<SemaphoreId, std::string> semaphores; ///< Their names. All start at 0.
    IdVector<QueueId, std::string> queues;
    IdVector<SpillId, Spill> spills;
    /// In order of first position. In the real compiler's output they are only ranges of addresses, without positions.
    Residencies residencies;

    StepId add(const Step& step, std::span<const Wait> own = {})
    {
        for (const Wait& wait : own)
            waits.append(wait);
        waits.closeList();
        return steps.add(step);
    }
};

} // namespace pga
