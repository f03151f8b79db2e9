#pragma once

#include <cstddef>
#include <functional>
#include <stop_token>

namespace pga {

/// Where a sweep's tasks run. The engine owns no threads.
class Executor {
public:
    using Task = std::function<void(std::size_t index, const std::stop_token& stop)>;

    virtual ~Executor() = default;

    /// Calls the task for each index below `count`, perhaps several at once, and returns when all have ended.
    /// A failure, or `stop`, triggers the token of those that are running, and no more are begun. The first failure is
    /// then thrown again here; if there was none, Stopped is.
    void forEach(std::size_t count, const Task& task, const std::stop_token& stop = {});

private:
    /// Calls step(0) to step(count - 1), which do not throw. They should start in order of index.
    virtual void run(std::size_t count, const std::function<void(std::size_t)>& step) = 0;
};

class SerialExecutor final : public Executor {
    void run(std::size_t count, const std::function<void(std::size_t)>& step) override
    {
        for (std::size_t index = 0; index < count; ++index)
            step(index);
    }
};

} // namespace pga
