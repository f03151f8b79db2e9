#pragma once

#include "core/readers/torch/targets.h"

namespace pga::torch {

/// Whether an argument or a result is complex.
bool involvesComplex(const Call& call);

/// Writes the operator in real arithmetic. Gives nothing for one that has no such form here.
Nodes importComplex(const Call& call, const Target& target);

} // namespace pga::torch
