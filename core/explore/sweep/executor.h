#pragma once

#include <cstddef>
#include <functional>

namespace pga {

/// Where a sweep's tasks run. The engine owns no threads.
class Executor {
public:
    virtual ~Executor() = default;

    /// Calls task(0) to task(count - 1), perhaps several at once, and returns when all have ended.
    /// Tasks should start in order of index. They do not throw.
    virtual void forEach(std::size_t count, const std::function<void(std::size_t)>& task) = 0;
};

class SerialExecutor final : public Executor {
public:
    void forEach(std::size_t count, const std::function<void(std::size_t)>& task) override
    {
        for (std::size_t index = 0; index < count; ++index)
            task(index);
    }
};

} // namespace pga
