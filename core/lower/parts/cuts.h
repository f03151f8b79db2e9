#pragma once

#include "core/lower/parts/survey.h"

namespace pga::parting {

/// What like stretches must be worth, to be cut apart.
struct RepeatDemand {
    Work saved = 0; ///< That of the stretches that are like an earlier one.
    std::size_t steps = 1; ///< In each stretch.
};

/// Cuts that leave like stretches of steps, such as a transformer's layers. Empty if there are none to speak of.
std::vector<StepId> cutsBetweenRepeats(const Survey& survey, RepeatDemand demand);

/// The cut that the fewest bytes cross, among those near the middle of the work. Nothing for a single operator.
std::optional<StepId> cheapestCut(const Survey& survey);

} // namespace pga::parting
