#pragma once

#include "core/base/analysis/analysis.h"
#include "core/passes/split/decision.h"

namespace pga {

/// Whether a tensor can be grouped at all: Verdict::Split if so.
struct Eligibility {
    Verdict verdict = Verdict::Split;
    InstructionId culprit{};
};

/// Throws Error (BadSetting) if `skip` has a name that the module lacks.
IdVector<TensorId, Eligibility> eligibilityOf(const Analysis& analysis, const std::vector<std::string>& skip,
                                              const std::stop_token& stop);

} // namespace pga
