#pragma once

#include "core/base/analysis/module_stats.h"
#include "core/explore/evaluate/roofline.h"
#include "core/explore/settings/settings.h"
#include "core/passes/profile/lower_bound.h"

namespace pga {

using PartId = Id<struct PartTag>;

/// One of the distinct parts of a model. A whole module is one part, which has no name and runs once.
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
    Premises premises{};
    bool isLowered = false; ///< Whether the tiling is this tool's own.
    std::optional<LowerBound> lowerBound{}; ///< A record has none, and no roofline.
    std::optional<Roofline> roofline{};
    IdVector<PartId, PartOutline> parts = IdVector<PartId, PartOutline>(1);
    Bytes cutBytes{}; ///< What the parts read and write beyond the model's own I/O.
    std::shared_ptr<const Target> ownTarget{}; ///< Before any constant was set. Null in a record.
    std::optional<CompiledBy> compiledBy{}; ///< Of a NEFF. A record does not say.

    bool isKernel() const { return premises.settings.load.isKernel; }
    const std::string& targetName() const { return premises.settings.target; }
    Cycles boundCycles() const { return lowerBound.value_or(LowerBound()).cycles(); }
    /// Whether to list its parts, and to call its scores estimates.
    bool isByParts() const { return !parts[PartId(0)].name.empty(); }
};

/// No valid id if none has this name.
PartId findPart(const Overview& overview, const std::string& name);
/// The same, but throws Error (BadSetting), which lists the parts.
PartId partNamed(const Overview& overview, const std::string& name);

/// A part's share of the cycles, from 0 to 1. Nothing if the score is infeasible.
std::optional<double> shareOf(PartId part, const Score& score);
std::vector<PartId> costliestParts(const Overview& overview, const Score& score);

} // namespace pga
