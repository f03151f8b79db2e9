#pragma once

#include "core/base/ir/module.h"

#include <stop_token>
#include <string>
#include <vector>

namespace pga {

struct BirOptions {
    std::string function{}; ///< Which function to read. If empty, the first that does more than call others.
    std::size_t maxInstructions = maxModuleInstructions; ///< After unrolling.
};

/// Reads BIR JSON and unrolls its static loops. Accesses are not checked against their tensors; verifyModule does
/// that. If `functionNames` is given it receives the names of all functions in the file. Throws Error or Stopped.
Module readBir(std::string_view text, const BirOptions& options = {}, const std::stop_token& stop = {},
               std::vector<std::string>* functionNames = nullptr);

} // namespace pga
