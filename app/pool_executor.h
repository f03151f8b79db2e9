#pragma once

#include "core/explore/sweep/executor.h"

class QThreadPool;

namespace pga {

/// Runs tasks on the calling thread and on up to `jobs` - 1 threads of a pool. The caller may itself be one of the
/// pool's threads: it never waits for a task that has not started.
class PoolExecutor final : public Executor {
public:
    PoolExecutor(QThreadPool& pool, int jobs);

    void forEach(std::size_t count, const std::function<void(std::size_t)>& task) override;

private:
    QThreadPool& m_pool;
    int m_jobs;
};

} // namespace pga
