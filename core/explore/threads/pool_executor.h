#pragma once

#include "core/explore/threads/executor.h"

#include <memory>

namespace pga {

class ThreadPool;

/// Runs tasks on the calling thread and on up to `jobs` - 1 threads of a pool. The caller may itself be one of the
/// pool's threads: it never waits for a task that has not started.
///
/// A task may call forEach again. A free thread then helps with the newest call first, so that what has been begun is
/// finished, and its memory freed, before more is.
class PoolExecutor final : public Executor {
public:
    PoolExecutor(ThreadPool& pool, std::size_t jobs);
    /// With a pool of its own.
    explicit PoolExecutor(std::size_t jobs);
    ~PoolExecutor() override;

private:
    class Batches;

    void run(std::size_t count, const std::function<void(std::size_t)>& step) override;

    std::unique_ptr<ThreadPool> m_ownPool;
    ThreadPool& m_pool;
    std::shared_ptr<Batches> m_batches; // Shared with the pool's threads, whose turn may come after the work is done.
};

} // namespace pga
