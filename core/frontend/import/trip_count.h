#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace pga {

/// A loop's condition before a trip, counted from 0. Nothing if it depends on data.
using TripCondition = std::function<std::optional<double>(std::int64_t trip)>;

/// Finds by bisection the first trip after `allowed` that the condition forbids. Nothing if there is no telling.
std::optional<std::int64_t> searchTripCount(std::int64_t allowed, const TripCondition& goesOn);

/// The step of a counter that took these values, if it changes evenly.
std::optional<double> evenStepOf(std::optional<double> first, std::optional<double> second,
                                 std::optional<double> third);

} // namespace pga
