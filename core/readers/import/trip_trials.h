#pragma once

#include "core/readers/import/loop_body.h"

namespace pga {

/// For each array of a loop's state, its value if that is a known number, such as a counter.
using KnownNumbers = std::vector<std::optional<double>>;

KnownNumbers knownNumbersIn(const Composer& graph, const LoopState& state);

/// `state`, with new nodes for the numbers that differ. One that is no longer known becomes an input.
LoopState withKnownNumbers(Composer& graph, LoopState state, const KnownNumbers& numbers);

/// Each number of `to`, moved on `times` as far again as it has come from `from`.
KnownNumbers extrapolated(const KnownNumbers& from, KnownNumbers to, std::int64_t times);

/// Nothing if data decides it. `i < 8 && x > 0` is false once i is 8, whatever x is.
std::optional<bool> truthOf(Composer& graph, NodeId condition);

/// The next trips of a loop, as far as they repeat a pattern.
struct LikeTrips {
    std::int64_t count = 0;
    std::int64_t period = 1; ///< Each trip makes the same nodes as the one so many before it.
    bool countersRepeat = false; ///< Each period moves every whole number of the state by as much.
    bool isSampled = false; ///< They were too many to compare them all.
};

/// Looks ahead from one trip of a loop, by importing later ones and taking them back.
class TripTrials {
public:
    TripTrials(Composer& graph, const LoopBody& body, LoopState state, std::int64_t trip);

    /// The first trip that the condition forbids whatever the data, if the counters go on evenly. Nothing if there is
    /// none.
    std::optional<std::int64_t> end();

    /// Each number that changes evenly, so many trips from now. The others are as after one trip.
    KnownNumbers numbersAfter(std::int64_t trips) const;

    /// Up to trip `end`, and with a period of at most `longestPeriod`.
    LikeTrips likeTrips(std::int64_t end, std::int64_t longestPeriod);

private:
    struct Outcome {
        std::uint64_t kind = 0; ///< Equal for trips that make the same nodes, and move their counters alike.
        KnownNumbers next{};
        std::size_t assumptions = 0;
    };

    Outcome tryTrip(const KnownNumbers& numbers, std::optional<std::int64_t> trip);
    bool mayRun(std::int64_t trips, std::vector<double>* constants = nullptr);
    std::optional<std::int64_t> firstForbiddenByEquality();
    bool countersDecideNothing();
    std::int64_t sampledCount(const std::vector<Outcome>& first, LikeTrips seen, std::int64_t most);

    Composer& m_graph;
    const LoopBody& m_body;
    LoopState m_state;
    std::int64_t m_trip;
    KnownNumbers m_now;
    Outcome m_first;
    Outcome m_second;
};

} // namespace pga
