#pragma once

#include <QThreadPool>

#include <deque>
#include <functional>
#include <mutex>

namespace pga {

/// Runs tasks on the threads of a QThreadPool, in the order in which they were added. They pass through a standard
/// mutex, since ThreadSanitizer cannot see Qt's own locks.
class WorkerPool final : private QRunnable {
public:
    explicit WorkerPool(int threads);
    /// Waits for all tasks.
    ~WorkerPool() override;

    /// The task must not throw.
    void add(std::function<void()> task);

private:
    void run() override;

    std::mutex m_mutex;
    std::deque<std::function<void()>> m_tasks;
    QThreadPool m_pool;
};

} // namespace pga
