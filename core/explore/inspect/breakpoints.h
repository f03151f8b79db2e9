#pragma once

#include "core/explore/evaluate/study.h"

namespace pga {

/// A threshold at which a level's plan changes. Between two of them, the score stays the same.
struct Breakpoint {
    Threshold threshold{};
    std::vector<TensorId> tensors{}; ///< Accepted from here on.
};

/// Ascending, and all above 1.
std::vector<Breakpoint> breakpointsOf(const Study& study, Bytes level, const std::stop_token& stop = {});

} // namespace pga
