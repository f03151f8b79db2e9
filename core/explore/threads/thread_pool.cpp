#include "core/explore/threads/thread_pool.h"

#include "core/explore/threads/thread_room.h"

#include <sched.h>

#include <algorithm>
#include <system_error>

namespace pga {

std::size_t usualThreadCount()
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    ::sched_getaffinity(0, sizeof(cores), &cores);
    return static_cast<std::size_t>(std::max(CPU_COUNT(&cores), 1));
}

ThreadPool::ThreadPool(std::size_t mostThreads)
    : m_mostThreads(threadsThatFit(mostThreads))
{
}

ThreadPool::~ThreadPool()
{
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return m_unfinished == 0; });
    m_isClosing = true;
    m_changed.notify_all();
}

void ThreadPool::add(std::function<void()> task)
{
    std::unique_lock lock(m_mutex);
    if (m_unfinished >= m_threads.size() && m_threads.size() < m_mostThreads)
        startThread();
    if (m_threads.empty()) {
        lock.unlock();
        task();
        return;
    }
    m_tasks.push_back(std::move(task));
    ++m_unfinished;
    m_changed.notify_all();
}

void ThreadPool::startThread()
{
    try {
        m_threads.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
        return; // Those that did start do the work.
    }
}

void ThreadPool::serve()
{
    std::unique_lock lock(m_mutex);
    for (;;) {
        m_changed.wait(lock, [this] { return m_isClosing || !m_tasks.empty(); });
        if (m_tasks.empty())
            return;
        std::function<void()> task = std::move(m_tasks.front());
        m_tasks.pop_front();
        lock.unlock();
        task();
        task = nullptr; // What it holds may take long to free.
        lock.lock();
        if (--m_unfinished == 0)
            m_changed.notify_all();
    }
}

} // namespace pga
