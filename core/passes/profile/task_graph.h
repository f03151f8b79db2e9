#pragma once

#include "core/base/cost/cost_model.h"
#include "core/passes/profile/allocation.h"

namespace pga {

using TaskId = Id<struct TaskTag>;

/// Something that takes a lane for a while. With no cost it is a join, which only waits for others.
struct Task {
    CostId cost{};
    InstructionId instruction{}; ///< Also its priority: of two ready tasks, the earlier in the program goes first.
    TensorId spilled{};
    EventKind kind = EventKind::Instruction;
    // The DMA engines of a transfer.
    std::uint8_t firstEngine = 0;
    std::uint8_t endEngine = 0;
};

/// One task must wait for another.
struct Dependence {
    TaskId later{};
    bool isForSpace = false; ///< It waits to overwrite, and not to read.
};

/// The work of a module once it is allocated: its instructions, its spills, and all that orders them.
struct TaskGraph {
    /// An instruction's task has the instruction's index. Triggers, spills and joins come after those.
    IdVector<TaskId, Task> tasks;
    IdVector<CostId, Cost> costs;
    Lists<TaskId, Dependence> dependents;
    /// For each residency, the join that ends when all its users have.
    IdVector<ResidencyId, TaskId> releases;
    /// The tasks that write to a residency's space without reading it first.
    std::vector<std::pair<ResidencyId, TaskId>> firstUsers;
    Bytes hbmBytes{};
    Bytes spillBytes{};
};

TaskGraph buildTaskGraph(const Analysis& analysis, const Allocation& allocation, const Target& target,
                         const std::stop_token& stop);

} // namespace pga
