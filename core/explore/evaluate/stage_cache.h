#pragma once

#include "core/base/support/units.h"
#include "core/explore/evaluate/claims.h"

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace pga {

/// The results of one stage, by the settings that reach it. It finds every result that somebody still holds, and
/// itself holds the latest ones as far as they fit its room. Any number of threads may use one.
///
/// A Value says with weight() about how much memory it takes.
template <typename Value>
class StageCache {
public:
    using Pointer = std::shared_ptr<const Value>;

    explicit StageCache(Bytes room)
        : m_room(room)
    {
    }

    /// Null if it has none.
    Pointer find(const std::string& key) const
    {
        const std::scoped_lock lock(m_mutex);
        return lookUp(key);
    }

    void keep(const std::string& key, const Pointer& value)
    {
        std::list<Pointer> evicted; // They are freed after the lock is.
        const std::scoped_lock lock(m_mutex);
        m_known[key] = value;
        if (value->weight() <= m_room) {
            m_held.push_back(value);
            m_used += value->weight();
        }
        while (m_used > m_room) {
            m_used -= m_held.front()->weight();
            evicted.splice(evicted.end(), m_held, m_held.begin());
        }
        if (m_known.size() > 2 * m_held.size() + 16)
            std::erase_if(m_known, [](const auto& entry) { return entry.second.expired(); });
    }

    /// Makes it if need be. A thread that wants what another is making waits for that. Throws what `make` does, or
    /// Stopped.
    template <typename Make>
    Pointer get(const std::string& key, const Make& make, const std::stop_token& stop)
    {
        const auto claim = m_claims.claim(key, stop);
        if (Pointer known = find(key))
            return known;
        Pointer made = std::make_shared<const Value>(make());
        keep(key, made);
        return made;
    }

private:
    Pointer lookUp(const std::string& key) const
    {
        const auto found = m_known.find(key);
        return found == m_known.end() ? nullptr : found->second.lock();
    }

    Bytes m_room;
    Bytes m_used;
    mutable std::mutex m_mutex;
    std::map<std::string, std::weak_ptr<const Value>> m_known;
    Claims<std::string> m_claims;
    std::list<Pointer> m_held; // The oldest first.
};

} // namespace pga
