#include "core/explore/threads/pool_executor.h"

#include "core/explore/threads/thread_pool.h"

#include <algorithm>
#include <ranges>

namespace pga {

class PoolExecutor::Batches {
public:
    struct Batch {
        const std::function<void(std::size_t)>& step;
        std::size_t count;
        std::size_t started = 0;
        std::size_t ended = 0;
    };

    explicit Batches(std::size_t jobs)
        : m_freeHelpers(jobs - 1)
    {
    }

    /// Gives the number of threads that should come to help().
    std::size_t open(Batch& batch)
    {
        const std::scoped_lock lock(m_mutex);
        m_open.push_back(&batch);
        m_changed.notify_all();
        const std::size_t helpers = std::min(m_freeHelpers, batch.count - 1);
        m_freeHelpers -= helpers;
        return helpers;
    }

    void help()
    {
        std::unique_lock lock(m_mutex);
        while (Batch* batch = newestWithWork(nullptr))
            step(*batch, lock);
        ++m_freeHelpers;
    }

    /// The owner of a batch takes nothing from an older one, which could keep it long after its own is done.
    void finish(Batch& own)
    {
        std::unique_lock lock(m_mutex);
        while (own.ended < own.count) {
            if (Batch* batch = own.started < own.count ? &own : newestWithWork(&own))
                step(*batch, lock);
            else
                m_changed.wait(lock);
        }
        std::erase(m_open, &own);
    }

private:
    Batch* newestWithWork(const Batch* oldest) const
    {
        for (Batch* batch : std::views::reverse(m_open)) {
            if (batch->started < batch->count)
                return batch;
            if (batch == oldest)
                break;
        }
        return nullptr;
    }

    void step(Batch& batch, std::unique_lock<std::mutex>& lock)
    {
        const std::size_t index = batch.started++;
        lock.unlock();
        batch.step(index);
        lock.lock();
        if (++batch.ended == batch.count)
            m_changed.notify_all();
    }

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::vector<Batch*> m_open;
    std::size_t m_freeHelpers;
};

PoolExecutor::PoolExecutor(ThreadPool& pool, std::size_t jobs)
    : m_pool(pool)
    , m_batches(std::make_shared<Batches>(jobs))
{
}

PoolExecutor::PoolExecutor(std::size_t jobs)
    : m_ownPool(std::make_unique<ThreadPool>(jobs))
    , m_pool(*m_ownPool)
    , m_batches(std::make_shared<Batches>(jobs))
{
}

PoolExecutor::~PoolExecutor() = default;

void PoolExecutor::run(std::size_t count, const std::function<void(std::size_t)>& step)
{
    if (count == 0)
        return;
    Batches::Batch batch{step, count};
    std::size_t helpers = m_batches->open(batch);
    try {
        for (; helpers > 0; --helpers)
            m_pool.add([batches = m_batches] { batches->help(); });
    } catch (const std::bad_alloc&) {
        m_batches->finish(batch); // Other threads may be at it already.
        throw;
    }
    m_batches->finish(batch);
}

} // namespace pga
