#pragma once

#include "core/base/support/stop.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>

namespace pga {

/// The keys that some thread is working on, so that no two work out the same.
template <typename Key>
class Claims {
public:
    /// Waits until no other thread has the key, and holds it for as long as the result lives. Throws Stopped.
    [[nodiscard]] auto claim(const Key& key, const std::stop_token& stop)
    {
        std::unique_lock lock(m_mutex);
        m_released.wait(lock, stop, [&] { return !m_held.contains(key); });
        throwIfStopped(stop);
        const auto release = [place = m_held.insert(key).first](Claims* claims) {
            const std::scoped_lock ending(claims->m_mutex);
            claims->m_held.erase(place);
            claims->m_released.notify_all();
        };
        return std::unique_ptr<Claims, decltype(release)>(this, release);
    }

    bool isClaimed(const Key& key) const
    {
        const std::scoped_lock lock(m_mutex);
        return m_held.contains(key);
    }

private:
    mutable std::mutex m_mutex;
    std::condition_variable_any m_released;
    std::set<Key> m_held;
};

} // namespace pga
