#pragma once

#include "core/base/analysis/analysis.h"
#include "core/machine/target/target.h"
#include "core/passes/profile/events.h"
#include "core/passes/profile/score.h"

namespace pga {

/// Schedules a module and runs it on the machine. The score is a pure function of the module and the target.
Score profile(const Analysis& analysis, const Target& target, const std::stop_token& stop = {},
              ProfileListener* listener = nullptr);

/// Runs the real compiler's program for a module as it is. Throws Error if a wait never ends.
Score replay(const Analysis& analysis, const Program& program, const Target& target, const std::stop_token& stop = {},
             ProfileListener* listener = nullptr);

/// All that is known before a run. `reason` is why there can be none, or is empty.
Score unrunScore(const Analysis& analysis, const Target& target, std::string reason = {});

} // namespace pga
