#pragma once

#include "core/explore/diagnose/findings.h"
#include "core/explore/evaluate/subject.h"
#include "core/explore/sweep/rates.h"

namespace pga {

/// Where the time of one cell goes, over all the parts of a model, and what could be saved. It keeps no run alive.
struct Diagnosis {
    Score score{};
    Rates rates{};
    CyclesByCause time{}; ///< The exposed time, which adds up to the cycles.
    // Each by falling saving.
    std::vector<Finding> causes{};
    std::vector<Finding> groups{};
    /// Split tensors that may do better whole: the one that a finding blames for spills, and those that spill most.
    std::vector<std::string> suspects{};
};

/// For an infeasible cell it has only the score. A part that has been `inspected` in this cell already is not run
/// again. Throws Stopped.
Diagnosis diagnose(const Subject& subject, const Splitting& splitting, Executor& executor,
                   const std::stop_token& stop = {}, const std::shared_ptr<const Inspection>& inspected = {});

} // namespace pga
