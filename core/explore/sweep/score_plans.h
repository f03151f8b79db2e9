#pragma once

#include "core/base/support/stop.h"
#include "core/explore/sweep/executor.h"
#include "core/explore/sweep/study.h"

namespace pga {

/// The scores of planOf(0) to planOf(count - 1), which is called on the executor's threads. If any of them throws,
/// as after a stop, the first exception is thrown again here.
inline std::vector<Score> scorePlans(const Study& study, std::size_t count,
                                     const std::function<Plan(std::size_t)>& planOf, Executor& executor,
                                     const std::stop_token& stop)
{
    std::vector<Score> scores(count);
    std::vector<std::exception_ptr> failures(count);
    executor.forEach(count, [&](std::size_t index) {
        try {
            throwIfStopped(stop);
            scores[index] = study.score(planOf(index), stop);
        } catch (...) {
            failures[index] = std::current_exception();
        }
    });
    for (const std::exception_ptr& failure : failures) {
        if (failure)
            std::rethrow_exception(failure);
    }
    return scores;
}

} // namespace pga
