#pragma once

#include "core/explore/inspect/inspection.h"

namespace pga {

/// Operators that do the same in each layer: of one type and the same shapes, at the same place in their scopes.
struct OperatorGroup {
    std::vector<ModelOperatorId> members{}; ///< The costliest first.
    OperatorCosts costs{};
};

/// By falling exposed time.
std::vector<OperatorGroup> groupsOf(const Inspection& inspection);

/// By the model's own module path: "12 × mlp.3 (Linear)". The group occurs `repeats` times in the model.
std::string labelOf(const OperatorGroup& group, const Inspection& inspection, std::int64_t repeats = 1);

} // namespace pga
