#pragma once

#include "core/base/analysis/analysis.h"
#include "core/machine/target/target.h"
#include "core/passes/profile/events.h"
#include "core/passes/profile/score.h"

namespace pga {

/// Schedules, allocates and simulates a module. The score is a pure function of the module and the target.
Score profile(const Analysis& analysis, const Target& target, const std::stop_token& stop = {},
              ProfileListener* listener = nullptr);

} // namespace pga
