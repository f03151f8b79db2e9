#pragma once

#include "core/explore/suite/suite_result.h"
#include "core/explore/threads/executor.h"

namespace pga {

/// Called on the executor's threads, one call at a time. Any of them may be left empty.
struct SuiteListener {
    /// A large module, which has all the threads, has scored so many of its cells. It starts with none.
    std::function<void(SuiteModuleId, std::size_t cells)> moduleAdvanced{};
    std::function<void(SuiteModuleId, const SuiteModule&)> moduleDone{};
};

/// Sweeps the modules that are not done, each distinct input once. Unless `records` is empty, it keeps a record there
/// of each module that has none, finished ones too. A module that fails gets its reason, and one whose record cannot be
/// written a warning. Throws Error if the folder cannot be used, or Stopped. Either way `result` keeps the modules that
/// were finished.
void sweepSuite(SuiteResult& result, const std::filesystem::path& records, Executor& executor,
                const SuiteListener& listener = {}, const std::stop_token& stop = {});

} // namespace pga
