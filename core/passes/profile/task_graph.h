#pragma once

#include "core/machine/cost/cost_model.h"
#include "core/machine/program/execute.h"
#include "core/passes/profile/spilling.h"

namespace pga {

using TaskId = Id<struct TaskTag>;

/// An instruction or a spill. A transfer is one task with its trigger.
struct Task {
    CostId cost{};
    CostId trigger{};
    InstructionId instruction{};
    SpillId spill{};
    bool onlyBringsData = false; ///< A load, a reload or a fill.
    bool isStatic = false; ///< The module says that the compiler writes its descriptors.
    bool endsSection = false;
    std::uint8_t firstEngine = 0;
    std::uint8_t endEngine = 0;

    bool isTransfer() const { return trigger.valid(); }
    Interval dmaEngines() const { return {firstEngine, endEngine}; }
};

/// One task must wait for another.
struct Dependence {
    TaskId later{};
    bool isForSpace = false; ///< It waits to overwrite, and not to read.
    std::optional<Lane> lane{}; ///< The later one's, if it has no choice.
};

/// The work of a module: its instructions and spills, and all that orders them but for addresses.
struct TaskGraph {
    /// An instruction's task has the instruction's index. Spills come after those.
    IdVector<TaskId, Task> tasks;
    IdVector<CostId, Cost> costs;
    IdVector<SpillId, Spill> spills;
    Lists<TaskId, Dependence> dependents;
    IdVector<TaskId, std::uint32_t> dependenceCounts; ///< How often each stands in those lists.
    /// The residencies that a task writes to without reading them first, so that they must have their space by then.
    Lists<TaskId, ResidencyId> opened;
    /// Those that must keep their space until a task is done.
    Lists<TaskId, ResidencyId> used;
    Bytes hbmBytes{};
    bool hasGivenOrder = false;
    Bytes spillBytes{};
};

TaskGraph buildTaskGraph(const Analysis& analysis, const Order& order, const Residencies& residencies,
                         const Target& target, const std::stop_token& stop);

using InstructionReliefs = IdVector<InstructionId, Relief>;

/// For a what-if. Spills keep their costs.
void relieve(TaskGraph& graph, const InstructionReliefs& reliefs);

} // namespace pga
