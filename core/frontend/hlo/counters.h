#pragma once

#include "core/frontend/hlo/site.h"

#include <array>

namespace pga::hlo {

/// The known numbers in a loop's state, which go on changing by the step that they took in its first two trips.
class Counters {
public:
    /// Runs the loop's condition on a state. Nothing if it depends on data.
    using Condition = std::function<std::optional<double>(const Value&)>;

    /// The states before trips 0, 1 and 2.
    using States = std::array<Value, 3>;

    Counters(Composer& graph, States states);

    /// For a trip from 2 on, counted from 0. All but the counters is as the second trip left it.
    Value stateBefore(std::int64_t trip) const { return advanced(m_states, trip); }

    /// Searches for the first trip that the condition forbids, and leaves the graph as it was. Nothing if there is no
    /// telling.
    std::optional<std::int64_t> tripCount(const Condition& goesOn) const;

private:
    Value advanced(const States& states, std::int64_t trip) const;

    Composer& m_graph;
    States m_states;
};

} // namespace pga::hlo
