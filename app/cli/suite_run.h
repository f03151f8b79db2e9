#pragma once

#include "app/cli/invocation.h"
#include "core/explore/suite/suite_result.h"

namespace pga::cli {

struct SuiteFlags {
    std::vector<std::string> paths;
    std::vector<std::string> varied;
    std::string records;
};

/// Throws Error if the output is a record, which took long to make.
void refuseToReplaceRecord(const Invocation& invocation);

/// Plans and sweeps it, with its progress and its warnings.
SuiteResult runSuiteOf(Invocation& invocation, const SuiteFlags& flags);

ExitStatus statusOf(const SuiteResult& result);

} // namespace pga::cli
