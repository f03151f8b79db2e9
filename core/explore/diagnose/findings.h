#pragma once

#include "core/explore/diagnose/evidence.h"
#include "core/explore/diagnose/savings.h"

namespace pga {

/// A cost, and what a run would save without it. The cost is a cause in all operators, or all the work of one group
/// of operators. It is a plain value, which outlasts its inspection.
struct Finding {
    bool isOfGroup = false;
    Cause cause = Cause::Matmuls; ///< Of a group, the one that takes most of its time.
    Saving saving{};
    Cycles critical{}; ///< What the cause takes of the critical path in the group, and in all operators.
    Cycles allCritical{};

    // The group: of a cause, the one that it hits hardest.
    std::string group{}; ///< "12 × mlp.3 (Linear)"
    std::size_t alike = 0; ///< Its operators beside the one of the evidence.

    // The ids go by the inspection of `part`.
    PartId part{0};
    Evidence evidence{};
    ModelOperatorId modelOperator{};
    std::string operatorName{};
    std::string instructionName{};

    /// "Elementwise work", or the group.
    std::string title() const;
    /// What was simulated: "with 20 times the bandwidth".
    std::string whatIf() const;
    /// Where it lies, why, and what would limit the run without it.
    std::string explanation() const;
    /// All of it, in sentences that stand alone. `run` is what the saving is a share of.
    std::string text(Cycles run) const;
};

/// Of one feasible run, unsorted. What has under 2% of the critical path cannot save more, and is not tried.
/// Cycles count as often as `part` repeats. Throws Stopped.
std::vector<Finding> findingsOf(const Inspection& inspection, const PartOutline& part, Executor& executor,
                                const std::stop_token& stop = {});

} // namespace pga
