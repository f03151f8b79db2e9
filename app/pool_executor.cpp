#include "app/pool_executor.h"

#include "app/worker_pool.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <utility>

namespace pga {
namespace {

/// Shared with the pool's threads, which may get their turn only after the work is done.
class Batch {
public:
    Batch(std::size_t count, const std::function<void(std::size_t)>& task)
        : m_task(task)
        , m_count(count)
    {
    }

    void work()
    {
        std::unique_lock lock(m_mutex);
        while (m_started < m_count) {
            const std::size_t index = m_started++;
            lock.unlock();
            m_task(index);
            lock.lock();
            ++m_ended;
        }
        m_progress.notify_all();
    }

    void wait()
    {
        std::unique_lock lock(m_mutex);
        m_progress.wait(lock, [this] { return m_ended == m_count; });
    }

private:
    const std::function<void(std::size_t)>& m_task;
    std::size_t m_count;
    std::size_t m_started = 0;
    std::size_t m_ended = 0;
    std::mutex m_mutex;
    std::condition_variable m_progress;
};

} // namespace

PoolExecutor::PoolExecutor(WorkerPool& pool, int jobs)
    : m_pool(pool)
    , m_jobs(jobs)
{
}

void PoolExecutor::run(std::size_t count, const std::function<void(std::size_t)>& step)
{
    const auto batch = std::make_shared<Batch>(count, step);
    for (int job = 1; job < m_jobs && std::cmp_less(job, count); ++job)
        m_pool.add([batch] { batch->work(); });
    batch->work();
    batch->wait();
}

} // namespace pga
