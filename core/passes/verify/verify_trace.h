#pragma once

#include "core/machine/target/target.h"
#include "core/passes/profile/events.h"
#include "core/passes/profile/score.h"

namespace pga {

/// The first rule that the profile of a feasible module breaks; empty if it breaks none. It sees only what a listener
/// is told, and shares no code with the scheduler, the machine or their analysis. It suits only small modules.
///
/// - Each stay is large enough and inside its memory, and no two share an address, in program order or in time.
/// - Each instruction runs once, while its on-chip operands are there and after all that it depends on has ended.
///   What ran on another lane has had its latency, too.
/// - Data that was evicted is reloaded before it is read.
/// - The events add up to the score, and keep to the limits of faultOfTiming.
std::string faultOfTrace(const Module& module, const Target& target, const Trace& trace, const Score& score);

} // namespace pga
