#pragma once

#include "core/base/ir/module_builder.h"
#include "core/machine/program/program.h"
#include "core/readers/neff/subgraph.h"

namespace pga::neff {

struct DecodeOptions {
    std::size_t maxInstructions = maxModuleInstructions;
    bool hasOtherCore = false; ///< That one may signal this one.
    std::stop_token stop{};
};

/// Adds the instructions of every engine to `builder`, and their steps to `program`. Returns the warnings. Throws
/// Error, which names the instruction, or Stopped.
std::vector<std::string> decode(const Archive& archive, const Subgraph& subgraph, const DecodeOptions& options,
                                ModuleBuilder& builder, Program& program);

} // namespace pga::neff
