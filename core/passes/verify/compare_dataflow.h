#pragma once

#include "core/base/ir/module.h"

#include <stop_token>

namespace pga {

/// Where two verified modules compute different things from the same inputs; empty if they compute the same.
///
/// It runs both on symbols: each element holds a hash of the calculation that made it, which copies carry along. It
/// shares no code with the passes that it judges, and takes time in proportion to the elements that are touched.
std::string dataflowDifference(const Module& before, const Module& after, const std::stop_token& stop = {});

} // namespace pga
