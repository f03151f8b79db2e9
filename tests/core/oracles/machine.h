#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"
#include "tests/core/oracles/graph_interpreter.h"

namespace pga::test {

/// Runs a lowered or traced module on numbers, and gives its outputs. Throws std::runtime_error if an element is read
/// before it is written, or an output is left incomplete.
NamedValues execute(const Module& module, const NamedValues& inputs);

/// The first rule of the hardware that it breaks, or the first liberty that only a kernel takes; or an empty string.
std::string brokenRuleOfOurs(const Module& module, const Target& target);

/// The first rule that a lowered module breaks, of the hardware's or of the lowering's own; or an empty string.
std::string flawOf(const Module& module, const Target& target);

} // namespace pga::test
