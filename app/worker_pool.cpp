#include "app/worker_pool.h"

#include "core/explore/sweep/thread_room.h"

#include <array>
#include <system_error>
#include <thread>

namespace pga {

bool canStartThread()
{
    // Two are tried, since the kernel may count one for a moment after it has ended.
    try {
        std::mutex gate;
        std::array<std::jthread, 2> probes;
        const std::scoped_lock closed(gate);
        for (std::jthread& probe : probes)
            probe = std::jthread([&] { const std::scoped_lock opened(gate); });
        return true;
    } catch (const std::system_error&) {
        return false;
    }
}

WorkerPool::WorkerPool(int threads)
    : m_mostThreads(static_cast<int>(threadsThatFit(static_cast<std::size_t>(threads))))
{
    setAutoDelete(false);
    m_pool.setExpiryTimeout(-1); // A thread that ended might not start again.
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
    if (m_busyThreads == m_threads && m_threads < m_mostThreads && canStartThread())
        m_pool.setMaxThreadCount(++m_threads);
    const bool hasThreads = m_threads > 0;
    if (hasThreads && m_busyThreads >= m_threads)
        return; // The first to finish takes it.
    ++m_busyThreads;
    lock.unlock();
    if (hasThreads)
        m_pool.start(this);
    else
        run();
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
    --m_busyThreads;
}

} // namespace pga
