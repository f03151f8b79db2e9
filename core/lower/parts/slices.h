#pragma once

#include "core/lower/parts/survey.h"

#include <stop_token>

namespace pga::parting {

struct Slices {
    std::vector<Piece> pieces{}; ///< The slices, and whatever has to run whole before, between and after them.
    Work saved = 0; ///< Of the slices that are like the first.
    Work extraTraffic = 0; ///< In bytes: what now crosses a cut, and what each slice reads again.
};

/// Measures the traffic of pieces that are cut from the surveyed graph.
Slices slicesFrom(const Survey& survey, std::vector<Piece> pieces, Work saved);

/// The ways to slice the heaviest steps, and all that can go with them. Those that add the least traffic for what they
/// save come first, and there are at most `most`. Throws Stopped.
std::vector<Slices> waysToSlice(const Survey& survey, std::size_t most, const std::stop_token& stop);

} // namespace pga::parting
