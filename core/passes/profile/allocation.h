#pragma once

#include "core/base/analysis/analysis.h"
#include "core/machine/target/target.h"

namespace pga {

/// Why no allocation can exist; empty if one does.
std::string whyInfeasible(const Module& module, const Target& target);

/// Whether a write is a load whose source stays as it is, so that it can be repeated instead of saved.
bool isReloadable(const Analysis& analysis, OperandId write);

} // namespace pga
