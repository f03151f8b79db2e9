#pragma once

#include "core/explore/diagnose/flags.h"
#include "core/explore/diagnose/remedy.h"
#include "core/explore/sweep/summary.h"

namespace pga {

/// All that there is to say of a finished sweep, for a page to send.
struct Review {
    Overview overview; ///< Its premises have the sweep's grid and goal, and its cells' warnings.
    SweepResult result;
    Summary summary{};
    // Of the leading cell. The rest is empty unless that is feasible.
    Diagnosis diagnosis{};
    std::shared_ptr<const Inspection> inspection{}; ///< By parts, of the costliest.
    std::string part{}; ///< Its name then.
    std::optional<Remedies> remedies{}; ///< If the sweep asksForSpeed.
    CompilerFlags flags{}; ///< Of the best remedy, or else of what the map advises.
};

/// Without `known` remedies, such as those after tuning, it looks for them. Throws Stopped.
Review review(const Subject& subject, const SweepResult& result, Executor& executor, const std::stop_token& stop = {},
              const std::optional<Remedies>& known = {});

} // namespace pga
