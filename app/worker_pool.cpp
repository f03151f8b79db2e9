#include "app/worker_pool.h"

#include <utility>

namespace pga {

WorkerPool::WorkerPool(int threads)
{
    setAutoDelete(false);
    m_pool.setMaxThreadCount(threads);
}

WorkerPool::~WorkerPool()
{
    m_pool.waitForDone();
    const std::scoped_lock afterAllTasks(m_mutex);
}

void WorkerPool::add(std::function<void()> task)
{
    std::unique_lock lock(m_mutex);
    m_tasks.push_back(std::move(task));
    lock.unlock();
    m_pool.start(this);
}

void WorkerPool::run()
{
    std::unique_lock lock(m_mutex);
    while (!m_tasks.empty()) {
        std::function<void()> task = std::move(m_tasks.front());
        m_tasks.pop_front();
        lock.unlock();
        task();
        task = nullptr; // What it holds may take long to free.
        lock.lock();
    }
}

} // namespace pga
