#pragma once

#include "core/lower/nest/layer.h"

namespace pga::lowering {

/// Whether a layer sums the squared deviations of its rows, as a normalisation does.
bool canUseStatistics(const Layer& layer);

/// Takes that sum, and the plain sum of the same rows, from their mean and variance. BNStats finds both in one pass.
void useStatistics(Layer& layer);

} // namespace pga::lowering
