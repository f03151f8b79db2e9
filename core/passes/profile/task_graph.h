#pragma once

#include "core/machine/cost/cost_model.h"
#include "core/passes/profile/spilling.h"

namespace pga {

using TaskId = Id<struct TaskTag>;

/// Something that takes a lane for a while.
struct Task {
    CostId cost{};
    InstructionId instruction{};
    TensorId spilled{};
    EventKind kind = EventKind::Instruction;
    bool onlyBringsData = false; ///< A load, a reload or a fill, or the trigger of one.
    // The DMA engines of a transfer.
    std::uint8_t firstEngine = 0;
    std::uint8_t endEngine = 0;
};

/// One task must wait for another.
struct Dependence {
    TaskId later{};
    bool isForSpace = false; ///< It waits to overwrite, and not to read.
    std::optional<Lane> lane{}; ///< The later one's, if it has no choice.
};

/// The work of a module: its instructions and spills, and all that orders them but for addresses.
struct TaskGraph {
    /// An instruction's task has the instruction's index. Triggers and spills come after those.
    IdVector<TaskId, Task> tasks;
    IdVector<CostId, Cost> costs;
    Lists<TaskId, Dependence> dependents;
    IdVector<TaskId, std::uint32_t> dependenceCounts; ///< How often each stands in those lists.
    /// The residencies that a task writes to without reading them first, so that they must have their space by then.
    Lists<TaskId, ResidencyId> opened;
    /// Those that must keep their space until a task is done.
    Lists<TaskId, ResidencyId> used;
    Bytes hbmBytes{};
    Bytes spillBytes{};
};

TaskGraph buildTaskGraph(const Analysis& analysis, const Order& order, const Residencies& residencies,
                         const Target& target, const std::stop_token& stop);

} // namespace pga
