#pragma once

#include "core/explore/evaluate/evaluator.h"
#include "core/explore/threads/executor.h"

namespace pga {

// Grids, variants, remedies, sensitivity and tuning only say what to score. These do the scoring.

/// One thing to score.
struct Query {
    SweepSettings settings; ///< Their grid, goal and knobs do not count.
    Splitting splitting;
};

/// A point of a subject's settings, with the knobs that they then have.
Query queryAt(const Subject& subject, const Point& point);

/// Called on the executor's threads, one call at a time, with the index of a query. Either may be left empty.
struct QueryListener {
    std::function<void(std::size_t)> started{};
    std::function<void(std::size_t, const Cell&)> scored{};
};

/// Scores each query, about in their order. Those that share their modules are done together, so only as many modules
/// are in memory as there are threads. Where no module can be made, the cell is infeasible and says why.
/// Throws Stopped, or a task's failure such as std::bad_alloc.
void evaluate(Evaluator& evaluator, const std::vector<Query>& queries, Executor& executor,
              const QueryListener& listener, const std::stop_token& stop = {});

/// The same, for a caller that waits for all of them.
std::vector<Cell> cellsOf(Evaluator& evaluator, const std::vector<Query>& queries, Executor& executor,
                          const std::stop_token& stop = {});

/// For each query, what has been scored before and is still kept. It simulates nothing.
std::vector<std::optional<Cell>> knownCellsOf(Evaluator& evaluator, const std::vector<Query>& queries);

/// For plans that no settings can name, such as one with a level for each tensor. Throws Stopped.
std::vector<Score> scoresOf(const Study& study, const std::vector<Plan>& plans, Executor& executor,
                            const std::stop_token& stop = {});

/// The cell of settings for which no module can be made.
Cell failedCell(const Splitting& splitting, const Error& error);

} // namespace pga
