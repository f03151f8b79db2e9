#pragma once

#include "core/base/analysis/analysis.h"
#include "core/machine/program/program.h"
#include "core/machine/target/target.h"

namespace pga {

/// Why no allocation can exist; empty if one does.
std::string whyInfeasible(const Module& module, const Target& target);

/// Whether a write is a load whose source stays as it is, so that it can be repeated instead of saved.
bool isReloadable(const Analysis& analysis, OperandId write);

/// Why a compiled program, whose addresses are fixed, cannot run on the target; empty if it can.
std::string whyOutOfReach(const Program& program, const Target& target);

/// The bytes of a partition that some tensor of the program lies in.
Bytes addressedBytesOf(const Program& program, Memory memory);

} // namespace pga
