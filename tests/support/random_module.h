#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"
#include "core/passes/split/knobs.h"

#include <functional>

namespace pga::test {

/// One seed for each step of a module. Any list is a valid recipe, so a failing one can be shrunk.
using Recipe = std::vector<std::uint32_t>;

/// A small module with a target and settings to match, so that tensors split into several pieces and SBUF spills.
struct RandomCase {
    std::shared_ptr<const Module> module;
    Target target;
    SplitLimits limits;
    Knobs knobs;
};

/// Layers of tiles with halos, strides, bands, padding and casts, mixed with overwrites, updates in place, ragged
/// accesses, and instructions that must not be cloned or moved.
RandomCase randomCase(const Recipe& recipe);

/// Tries seeded random cases. `faultOf` gives what is wrong with one, or nothing. The result is the fault and recipe
/// of the smallest case that fails, or empty. For a longer search set RC_PARAMS, as in "max_success=100000".
std::string counterexample(int cases, const std::function<std::string(const RandomCase&)>& faultOf);

} // namespace pga::test

#define VERIFY_NO_FAULT(...)                                                                                           \
    do {                                                                                                               \
        const std::string foundFault(__VA_ARGS__);                                                                     \
        QVERIFY2(foundFault.empty(), foundFault.c_str());                                                              \
    } while (false)
