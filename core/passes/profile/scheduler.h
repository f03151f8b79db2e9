#pragma once

#include "core/passes/profile/assemble.h"
#include "core/passes/profile/policy.h"

namespace pga {

/// A module as the compiler's later passes would leave it.
struct Scheduled {
    Order order;
    Program program;
    // As Assembly and TaskGraph have them. They say from when to when a run holds each residency.
    IdVector<TaskId, StepId> firstSteps;
    Lists<TaskId, ResidencyId> opened;
    Lists<TaskId, ResidencyId> used;
    Bytes peakSbuf{}; ///< The most bytes per partition that are needed at once.
    Bytes peakScratchHbm{};
};

/// Orders, spills and places a feasible module, and writes it down as a program, section by section. In a what-if, it
/// plans for instructions that have these reliefs.
Scheduled schedule(const Analysis& analysis, const Target& target, const SchedulePolicy& policy,
                   const std::stop_token& stop = {}, const InstructionReliefs& reliefs = {});

} // namespace pga
