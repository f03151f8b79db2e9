#pragma once

#include "core/explore/sweep/executor.h"

namespace pga {

class WorkerPool;

/// Runs tasks on the calling thread and on up to `jobs` - 1 threads of a pool. The caller may itself be one of the
/// pool's threads: it never waits for a task that has not started.
class PoolExecutor final : public Executor {
public:
    PoolExecutor(WorkerPool& pool, int jobs);

private:
    void run(std::size_t count, const std::function<void(std::size_t)>& step) override;

    WorkerPool& m_pool;
    int m_jobs;
};

} // namespace pga
