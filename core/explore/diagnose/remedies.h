#pragma once

#include "core/explore/diagnose/remedy.h"
#include "core/explore/sweep/sweep_result.h"

namespace pga {

// These try what a user can change and has not: casts, narrower weights, a larger batch, skips and a kernel's counts.
// The diagnosis is of any cell of the subject, and only says which tensors to skip. They throw Stopped.

/// Whether what to do is a matter of time alone. Otherwise the map answers another question, and its headline stands.
bool asksForSpeed(const Overview& overview, const SweepResult& result);

/// For a finished sweep. What the map advises is a remedy too, and the others build on it. Gains are over the stock
/// cell. A setting that is an axis is left to the map.
Remedies findRemedies(const Subject& subject, const SweepResult& result, const Diagnosis& diagnosis, Executor& executor,
                      const std::stop_token& stop = {});

/// For one cell, with gains over that.
Remedies findRemedies(const Subject& subject, const Splitting& splitting, const Diagnosis& diagnosis,
                      Executor& executor, const std::stop_token& stop = {});

/// The remedy that other knobs and skips are, such as tuning finds. Nothing unless `after` is clearly better.
std::optional<Remedy> remedyOfKnobs(Knobs knobs, const SplitLimits& limits, const Score& before, const Score& after);

} // namespace pga
