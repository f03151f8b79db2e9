#pragma once

#include "core/base/support/units.h"

#include <string>

namespace pga {

/// What one distinct part is to its model. A whole module is a part that has no name, and runs once.
struct PartRole {
    std::string name{}; ///< From the model's names for its first occurrence. No two parts have the same.
    std::int64_t repeats = 1;
    bool isSlice = false; ///< Its operators are cut along an axis, and `repeats` counts the slices too.
    std::int64_t slices = 1; ///< In the model, a value between its operators is so many times as large.
    Bytes hbmHeld{}; ///< The most that the model has in HBM while it runs, but for those values. 0 if it is the model.
};

} // namespace pga
