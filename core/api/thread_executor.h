#pragma once

#include "core/explore/sweep/executor.h"
#include "core/explore/sweep/thread_room.h"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

namespace pga {

/// For users of the engine that have no Qt: runs tasks on the calling thread and on up to `jobs` - 1 new ones.
class ThreadExecutor final : public Executor {
public:
    explicit ThreadExecutor(std::size_t jobs)
        : m_jobs(threadsThatFit(jobs))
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
        for (std::size_t job = 1; job < std::min(m_jobs, count); ++job) {
            try {
                threads.emplace_back(work);
            } catch (const std::system_error&) {
                break; // Those that did start do the work.
            }
        }
        work();
    }

    std::size_t m_jobs;
};

} // namespace pga
