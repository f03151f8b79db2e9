#pragma once

#include "core/explore/evaluate/claims.h"
#include "core/passes/profile/score.h"

#include <map>

namespace pga {

/// Scores that have been simulated. Any number of threads may use it at once.
template <typename Key>
class ScoreCache {
public:
    /// A thread that wants what another is simulating waits for that. Throws what `simulate` does, or Stopped.
    template <typename Simulate>
    Score of(const Key& key, const Simulate& simulate, const std::stop_token& stop)
    {
        const auto claim = m_claims.claim(key, stop);
        std::unique_lock lock(m_mutex);
        if (const auto known = m_known.find(key); known != m_known.end())
            return known->second;
        lock.unlock();
        Score score = simulate();
        lock.lock();
        m_known.emplace(key, score);
        return score;
    }

    bool isUnderWay(const Key& key) const { return m_claims.isClaimed(key); }

private:
    Claims<Key> m_claims;
    std::mutex m_mutex;
    std::map<Key, Score> m_known;
};

} // namespace pga
