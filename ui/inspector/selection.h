#pragma once

#include "core/passes/profile/events.h"

namespace pga {

struct Inspection;

/// What the user is looking at, in every panel at once. Choosing one part fills in the others as far as they follow.
struct Selection {
    ModelOperatorId modelOperator{}; ///< A row of the inspection's OperatorTable.
    TensorId tensor{}; ///< Of the untouched module.
    EventId event{};
    bool isOfOperator = false; ///< The operator was chosen, and the tensor is only its result.

    static Selection of(const Inspection& inspection, ModelOperatorId id);
    static Selection of(const Inspection& inspection, TensorId id);
    static Selection of(const Inspection& inspection, EventId id);

    bool operator==(const Selection&) const = default;
};

} // namespace pga
