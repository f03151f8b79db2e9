#pragma once

#include "core/explore/inspect/inspection.h"

namespace pga {

/// The events of the instruction with this very name, or else those whose opcode, operator or one of whose tensors has
/// all the words. They are in order of start, and without triggers.
std::vector<EventId> findEvents(const Inspection& inspection, std::string_view typed);

/// The instruction that Module::nameOf gives this name; not valid if there is none.
InstructionId instructionNamed(const Module& module, std::string_view name);

/// What happens in a stretch of time. An event that reaches past its ends counts in part.
struct RangeSum {
    Cycles length{};
    std::size_t events = 0;
    std::array<Cycles, laneCount> busy{};
    Bytes hbmBytes{};
    /// Their parts of the critical path, the largest first. These add up to `length`.
    std::vector<std::pair<ModelOperatorId, Cycles>> operators{};
};

RangeSum sumOf(const Inspection& inspection, Cycles from, Cycles until);

} // namespace pga
