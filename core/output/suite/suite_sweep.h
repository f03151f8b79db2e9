#pragma once

#include "core/explore/suite/suite_result.h"
#include "core/explore/sweep/executor.h"

namespace pga {

/// Called on the executor's threads, one call at a time. Any of them may be left empty.
struct SuiteListener {
    /// A large module, which has all the threads, has scored so many of its cells. It starts with none.
    std::function<void(SuiteModuleId, std::size_t cells)> moduleAdvanced{};
    std::function<void(SuiteModuleId, const SuiteModule&)> moduleDone{};
    /// What loading a module approximated or ignored.
    std::function<void(SuiteModuleId, const std::string&)> warned{};
};

/// Sweeps the modules that are not done, each distinct file once, and keeps their records in `records` unless that is
/// empty. A module that fails gets its reason. Throws Error if the records cannot be used or kept, or Stopped. Either
/// way `result` keeps the modules that were finished.
void sweepSuite(SuiteResult& result, const std::filesystem::path& records, Executor& executor,
                const SuiteListener& listener = {}, const std::stop_token& stop = {});

} // namespace pga
