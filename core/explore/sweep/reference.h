#pragma once

#include "core/explore/evaluate/subject.h"
#include "core/explore/sweep/sweep_result.h"

namespace pga {

/// The original's procedure: one std::async task for each cell, at most 64 at once, which reads its own module from the
/// serialized BIR and shares nothing. It is the oracle and the baseline for sweep(), and needs far more memory.
/// Parts are swept so one after another, and so are cells that differ in more than their knobs.
void referenceSweep(const Subject& subject, SweepResult& result);

} // namespace pga
