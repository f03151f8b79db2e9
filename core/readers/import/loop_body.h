#pragma once

#include "core/readers/import/composer.h"

#include <functional>

namespace pga {

/// What one trip of a loop hands on to the next.
struct LoopState {
    std::vector<NodeId> arrays{};
    Dims grouping{}; ///< For a reader whose values are not all arrays: how the arrays make them up.
};

/// A loop of any format, as its reader describes it.
struct LoopBody {
    struct Result {
        LoopState state{};
        std::vector<NodeId> rows{}; ///< One for each output that stacks a value of every trip.
    };

    std::string name; ///< `--dim NAME.trips=N` gives its count, if data decides that.
    std::string place; ///< For warnings.
    /// Imports one trip, counted from 0. With no number, the trip must not know which it is.
    std::function<Result(const LoopState&, std::optional<std::int64_t> trip)> run;
    /// The truth value that lets a trip start. Empty if `mostTrips` alone ends the loop.
    std::function<NodeId(const LoopState&)> condition{};
    std::optional<std::int64_t> mostTrips{};
    bool conditionIsCarried = false; ///< The trip before has worked it out, as part of the state.
};

} // namespace pga
