#pragma once

#include <QThreadPool>

#include <deque>
#include <functional>
#include <mutex>

namespace pga {

/// QThreadPool does not notice when a thread fails to start, and then waits for it for ever. So ask this first.
bool canStartThread();

/// Runs tasks on the threads of a QThreadPool, in the order in which they were added. They pass through a standard
/// mutex, since ThreadSanitizer cannot see Qt's own locks.
class WorkerPool final : private QRunnable {
public:
    /// It makes do with fewer threads where the system has no room for more, and with none runs tasks on the caller.
    explicit WorkerPool(int threads);
    /// Waits for all tasks.
    ~WorkerPool() override;

    /// The task must not throw.
    void add(std::function<void()> task);

private:
    void run() override;

    std::mutex m_mutex;
    std::deque<std::function<void()>> m_tasks;
    int m_mostThreads;
    int m_threads = 0;
    int m_busyThreads = 0;
    QThreadPool m_pool;
};

} // namespace pga
