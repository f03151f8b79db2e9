#pragma once

#include "core/base/ir/module.h"
#include "tests/core/oracles/graph_interpreter.h"

namespace pga::test {

/// Runs a lowered module on numbers, and gives its outputs. Throws std::runtime_error if an element is read before it
/// is written, or an output is left incomplete.
NamedValues execute(const Module& module, const NamedValues& inputs);

/// The first rule of the hardware that a module breaks, or an empty string.
std::string brokenRuleOf(const Module& module);

} // namespace pga::test
