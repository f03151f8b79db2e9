#pragma once

#include "core/passes/split/eligibility.h"
#include "core/passes/split/grouping.h"

#include <deque>
#include <mutex>

namespace pga {

/// A decision for each tensor. This is all that the knobs choose; later stages work from it alone.
/// It points into its Splitter, and any entry can be replaced by that of another plan, or by null.
struct Plan {
    IdVector<TensorId, const Grouping*> groupings; ///< Null for a tensor that stays as it was.
    std::size_t refusedForDuplication = 0;

    /// Equal for equal plans, in any run.
    std::uint64_t key() const;
};

/// Makes plans for one module. Safe to share between threads. It groups each level once, and takes over a tensor's
/// grouping from another level wherever that is known to be the same.
class Splitter {
public:
    Splitter(const Analysis& analysis, const SplitLimits& limits, const std::stop_token& stop = {});

    Plan plan(Knobs knobs, const std::stop_token& stop = {}) const;

    /// For each tensor that is considered, in the module's order.
    std::vector<Decision> decisions(Knobs knobs, const std::stop_token& stop = {}) const;

private:
    struct Level {
        std::mutex mutex; ///< Held while grouping, so that a second thread waits rather than repeats the work.
        IdVector<TensorId, const Grouping*> groupings; ///< Null for an ineligible tensor.
        std::deque<Grouping> owned;
        bool isDone = false;
    };

    const Level& levelOf(Bytes level, const std::stop_token& stop) const;
    void groupAll(Level& result, Bytes level, const std::stop_token& stop) const;
    std::vector<const Level*> finishedNeighboursOf(Bytes level) const;
    bool isFilledOnce(TensorId id) const;
    Verdict verdictOf(const Grouping& grouping, Threshold threshold) const;

    const Analysis& m_analysis;
    Bytes m_budget;
    IdVector<TensorId, Eligibility> m_eligibility;
    mutable std::mutex m_mutex; // Guards the map and each level's isDone.
    mutable std::map<Bytes, Level> m_levels;
};

} // namespace pga
