#pragma once

#include "core/frontend/parts/survey.h"

#include <stop_token>

namespace pga::parting {

struct Slices {
    std::vector<Piece> pieces{}; ///< The slices, and whatever has to run whole before, between and after them.
    Work saved = 0; ///< Of the slices that are like the first.
    Work extraTraffic = 0; ///< In bytes: what now crosses a cut, and what each slice reads again.
};

/// Measures the traffic of pieces that are cut from the surveyed graph.
Slices slicesFrom(const Survey& survey, std::vector<Piece> pieces, Work saved);

/// Slices the heaviest steps, and all that can go with them, along the digit that adds the least traffic for what it
/// saves. Nothing if they cannot be sliced. Throws Stopped.
std::optional<Slices> cheapestSlices(const Survey& survey, const std::stop_token& stop);

} // namespace pga::parting
