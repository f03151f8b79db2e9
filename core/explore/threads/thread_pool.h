#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace pga {

/// One for each core that this process may use.
std::size_t usualThreadCount();

/// Runs tasks in the order in which they were added. The command, the window and the library all use this.
class ThreadPool {
public:
    /// Threads start when there is work for them. It makes do with fewer where the system has no room for more.
    explicit ThreadPool(std::size_t mostThreads);
    /// Waits for all tasks.
    ~ThreadPool();

    /// The task must not throw. If no thread at all can start, it runs on the caller.
    void add(std::function<void()> task);

private:
    void startThread();
    void serve();

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<std::function<void()>> m_tasks;
    std::size_t m_mostThreads;
    std::size_t m_unfinished = 0; // Waiting or running.
    bool m_isClosing = false;
    std::vector<std::jthread> m_threads; // Last, so that they end before the rest goes.
};

} // namespace pga
