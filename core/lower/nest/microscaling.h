#pragma once

#include "core/lower/nest/layer.h"

namespace pga::lowering {

/// A contraction of two operands in an MX format. Some Tensor engines apply the scales themselves.
struct Microscaling {
    // Of the left operand, and of the right.
    std::array<TermId, 2> values{};
    std::array<TermId, 2> scales{};
    Rows summedRows{}; ///< The blocks, each with the 32 steps that share a scale.
};

std::optional<Microscaling> microscalingOf(const Layer& layer);

} // namespace pga::lowering
