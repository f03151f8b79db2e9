#pragma once

#include "core/lower/parts/slices.h"

namespace pga::parting {

/// Slices a graph of one operator along an axis that its slices share, or that it moves elements along: the rows of a
/// convolution with their halos, or the axis of a concatenation. Nothing for other graphs.
std::optional<Slices> bandsOf(const Survey& survey);

} // namespace pga::parting
