#include "core/frontend/import/trip_count.h"

namespace pga {

std::optional<std::int64_t> searchTripCount(std::int64_t allowed, const TripCondition& goesOn)
{
    constexpr std::int64_t mostTrips = std::int64_t{1} << 40;
    std::int64_t forbidden = 2 * allowed;
    for (std::optional<double> answer = goesOn(forbidden); answer != 0.0; answer = goesOn(forbidden)) {
        if (!answer || forbidden >= mostTrips)
            return std::nullopt;
        allowed = forbidden;
        forbidden *= 2;
    }
    while (forbidden - allowed > 1) {
        const std::int64_t middle = (allowed + forbidden) / 2;
        (goesOn(middle) == 0.0 ? forbidden : allowed) = middle;
    }
    return forbidden;
}

std::optional<double> evenStepOf(std::optional<double> first, std::optional<double> second, std::optional<double> third)
{
    if (!first || !second || !third || first == second || *second - *first != *third - *second)
        return std::nullopt;
    return *second - *first;
}

} // namespace pga
