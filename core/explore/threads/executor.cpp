#include "core/explore/threads/executor.h"

#include "core/base/support/stop.h"

#include <atomic>
#include <exception>

namespace pga {

void Executor::forEach(std::size_t count, const Task& task, const std::stop_token& stop)
{
    std::stop_source halt;
    const std::stop_callback forwardStop(stop, [&] { halt.request_stop(); });
    std::atomic<bool> wasStopped = false;
    std::atomic<bool> hasFailed = false;
    std::exception_ptr failure;
    run(count, [&](std::size_t index) {
        try {
            const std::stop_token token = halt.get_token();
            throwIfStopped(token);
            task(index, token);
        } catch (const Stopped&) {
            wasStopped = true;
        } catch (...) {
            if (!hasFailed.exchange(true))
                failure = std::current_exception();
            halt.request_stop();
        }
    });
    if (failure)
        std::rethrow_exception(failure);
    if (wasStopped)
        throw Stopped();
}

} // namespace pga
