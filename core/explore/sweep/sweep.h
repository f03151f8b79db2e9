#pragma once

#include "core/explore/sweep/studies.h"
#include "core/explore/sweep/sweep_result.h"
#include "core/explore/threads/executor.h"

#include <functional>
#include <stop_token>

namespace pga {

/// Called on the executor's threads, one call at a time. Any of them may be left empty.
struct SweepListener {
    std::function<void(const Score&)> baselineScored{};
    std::function<void(const Cell&)> stockScored{};
    std::function<void(CellId)> cellStarted{};
    std::function<void(CellId, const Cell&)> cellScored{};
};

/// Scores what `result` still lacks: the baseline, the stock cell and the grid. By parts, a cell is scored once all its
/// parts are. After a stop it returns early. It rethrows a task's failure, such as std::bad_alloc. Either way `result`
/// keeps all that was finished.
void sweep(Studies studies, SweepResult& result, Executor& executor, const SweepListener& listener = {},
           const std::stop_token& stop = {});

/// Throws Stopped.
Score baselineOf(Studies studies, Executor& executor, const std::stop_token& stop = {});

} // namespace pga
