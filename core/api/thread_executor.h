#pragma once

#include "core/explore/sweep/executor.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace pga {

/// For users of the engine that have no Qt: runs tasks on the calling thread and on up to `jobs` - 1 new ones.
class ThreadExecutor final : public Executor {
public:
    explicit ThreadExecutor(std::size_t jobs)
        : m_jobs(jobs)
    {
    }

private:
    void run(std::size_t count, const std::function<void(std::size_t)>& step) override
    {
        std::atomic<std::size_t> next = 0;
        const auto work = [&] {
            for (std::size_t index = next++; index < count; index = next++)
                step(index);
        };
        std::vector<std::jthread> threads;
        for (std::size_t job = 1; job < std::min(m_jobs, count); ++job)
            threads.emplace_back(work);
        work();
    }

    std::size_t m_jobs;
};

} // namespace pga
