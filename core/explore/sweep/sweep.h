#pragma once

#include "core/explore/evaluate/evaluate.h"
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

/// Scores what `result` still lacks: the baseline, the stock cell and its grid. The subject must have been opened with
/// that grid, unless it only has knobs. After a stop it returns early. It rethrows a task's failure, such as
/// std::bad_alloc. Either way `result` keeps all that was finished.
void sweep(const Subject& subject, SweepResult& result, Executor& executor, const SweepListener& listener = {},
           const std::stop_token& stop = {});

/// The same from the start, with the subject's own grid and goal. Throws Stopped.
SweepResult sweepOf(const Subject& subject, Executor& executor, const SweepListener& listener = {},
                    const std::stop_token& stop = {});

/// A result with the cells that the subject's evaluator knows already. It simulates nothing.
SweepResult knownResultOf(const Subject& subject, const Grid& grid, Goal goal);

/// The cell that has the subject's own settings and the stock knobs; no valid id if there is none.
CellId stockIdOf(const Subject& subject, const Grid& grid);

/// Throws Stopped.
Score baselineOf(const Subject& subject, Executor& executor, const std::stop_token& stop = {});

} // namespace pga
