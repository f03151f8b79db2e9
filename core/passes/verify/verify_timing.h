#pragma once

#include "core/machine/target/target.h"
#include "core/passes/profile/events.h"

namespace pga {

/// The first of the hardware's limits that a run passes; empty if it passes none. It works from the target's constants,
/// and shares no code with the costs or the machine. It suits a run of any size, ours or a replay.
///
/// - An engine does one thing at a time, triggers included, and so does each DMA engine and each shared port.
/// - No instruction or transfer is faster than its engine's peak rate.
/// - A transfer starts no sooner than a latency after its trigger.
std::string faultOfTiming(const Module& module, const Target& target, const IdVector<EventId, Event>& events);

} // namespace pga
