#pragma once

#include "core/base/analysis/module_stats.h"
#include "core/explore/sweep/roofline.h"
#include "core/passes/profile/lower_bound.h"

namespace pga {

using PartId = Id<struct PartTag>;

/// One of the distinct parts of a graph that is taken by parts.
struct PartOutline {
    std::string name{};
    std::int64_t repeats = 1;
    bool isSlice = false; ///< Its operators are cut along an axis, and `repeats` counts the slices too.
    std::size_t instructions = 0; ///< Of one repeat.

    bool operator==(const PartOutline&) const = default;
};

/// What reports say of a model before any cell is scored, be it one module, several parts, or a record.
struct Overview {
    ModuleStats stats{}; ///< By parts, instructions and tensors count as often as they repeat.
    std::string targetName{};
    std::string loading{}; ///< See loadingTextOf.
    bool isLowered = false; ///< Whether the tiling is this tool's own.
    LowerBound lowerBound{}; ///< A record has none, and no roofline.
    std::optional<Roofline> roofline{};
    IdVector<PartId, PartOutline> parts{}; ///< Empty for one module.
    Bytes cutBytes{}; ///< What the parts read and write beyond the model's own I/O.

    bool isByParts() const { return !parts.empty(); }
};

/// No valid id if none has this name.
PartId findPart(const Overview& overview, const std::string& name);
/// The same, but throws Error (BadSetting), which lists the parts.
PartId partNamed(const Overview& overview, const std::string& name);

} // namespace pga
