#pragma once

#include "core/explore/evaluate/subject.h"
#include "core/explore/inspect/operator_times.h"
#include "core/explore/record/measures.h"
#include "core/explore/record/target_stamp.h"
#include "core/explore/sensitivity/sensitivity.h"

namespace pga {

/// Raise this with any change that can alter a score, a decision or the bytes of an applied module. It is how
/// `pga check` tells a changed engine from a result that is not reproducible.
constexpr std::int64_t engineModelVersion = 12;

/// Raise this when an older reader would misread a new record, and keep a sample of each version in tests/release.
constexpr std::int64_t recordFormatVersion = 4;

/// What one plan makes of one tensor.
struct Cut {
    std::size_t pieces = 0;
    double duplication = 1;
    Bytes largestPiece{}; ///< Per partition.

    auto operator<=>(const Cut&) const = default;
};

using CutId = Id<struct CutTag>;
using PlanId = Id<struct PlanTag>;

/// Tensors that every plan treats alike. Models repeat themselves, so there are few such groups.
struct TensorGroup {
    std::vector<std::string> names{};
    IdVector<PlanId, CutId> cuts{}; ///< No valid id where the tensors stay as they were.

    bool operator==(const TensorGroup&) const = default;
};

/// The decisions of every distinct plan. Tensors that no plan changes, other than in name, are left out.
/// By parts, a tensor is named "PART: TENSOR". Where the cells have different modules it has no tensors, and each cell
/// has a plan of its own.
struct PlanTable {
    std::size_t planCount = 0;
    IdVector<CutId, Cut> cuts{};
    std::vector<TensorGroup> groups{};

    bool operator==(const PlanTable&) const = default;
};

struct RecordedWinner {
    CellId cell{};
    Advice applied = Advice::Winner; ///< Whose module `pga apply` writes. See appliedOf.
    IdVector<PartId, std::string> partSha256{}; ///< Of those files.

    /// That of the only part, or else of the parts' hashes in a row.
    std::string moduleSha256() const;
    bool operator==(const RecordedWinner&) const = default;
};

/// A finished sweep with all that decided it, and nothing else: no time, host or path, and of file names only those of
/// targets on an axis and of a kernel's imports. One of an older format is upgraded as it is read, and what that format
/// lacked is empty.
struct Record {
    std::int64_t modelVersion = engineModelVersion;
    std::string inputSha256{};
    std::map<std::string, std::string> imports{}; ///< The hash of each file that a kernel imports, by its name.
    std::string modelName{}; ///< From inside the file.
    TargetStamp target{};
    std::vector<TargetStamp> axisTargets{}; ///< Where the target is an axis, of each of its values.
    Overview overview{};
    /// Nothing is absent from it. Each Cell::plan is the number of a PlanId, counted in grid order.
    SweepResult result{};
    PlanTable plans{};
    std::optional<RecordedWinner> winner{};
    std::vector<OperatorTime> operators{}; ///< Of the leading cell, the costliest first.
    std::optional<Sensitivity> sensitivity{};

    const SweepSettings& settings() const { return overview.premises.settings; }
    /// Whether the winner's hashes are of a module that is the cell's own, and not the overview's.
    bool hashesOwnModule() const { return winner && winner->applied == Advice::Winner && result.grid.changesModule(); }
    const Overview& appliedOverview() const
    {
        return hashesOwnModule() ? *result.cells[winner->cell]->overview : overview;
    }
};

/// The measures of this part of a cell that a record holds.
std::vector<const Measure*> recordedMeasures(Measure::Part part);

/// The grid and the goal are those of `result`. This applies the winner to hash it, and inspects it, which takes as
/// long as three cells do. Throws Stopped, or Error (BadSetting) if the sweep is unfinished.
Record makeRecord(const Subject& subject, const SweepResult& result, const std::stop_token& stop = {});

/// Empty unless it is a kernel.
std::map<std::string, std::string> importsOf(const Subject& subject);

/// The hash of `module` as `pga apply` writes it for `target`.
std::string appliedSha256(const Module& module, const Target& target, const std::stop_token& stop = {});

/// Empty unless the target is an axis. Throws Error.
std::vector<TargetStamp> axisTargetsOf(const Grid& grid);

} // namespace pga
