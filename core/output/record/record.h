#pragma once

#include "core/explore/sensitivity/sensitivity.h"
#include "core/explore/sweep/subject.h"
#include "core/output/record/target_stamp.h"
#include "core/output/report/measures.h"

namespace pga {

/// Raise this with any change that can alter a score, a decision or the bytes of an applied module. It is how
/// `pga check` tells a changed engine from a result that is not reproducible.
constexpr std::int64_t engineModelVersion = 4;

/// Raise this when an older reader would misread a new record, and keep a sample of each version in tests/release.
constexpr std::int64_t recordFormatVersion = 2;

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
/// By parts, a tensor is named "PART: TENSOR".
struct PlanTable {
    std::size_t planCount = 0;
    IdVector<CutId, Cut> cuts{};
    std::vector<TensorGroup> groups{};

    bool operator==(const PlanTable&) const = default;
};

struct RecordedWinner {
    Knobs knobs{};
    std::string moduleSha256{}; ///< Of the file that `pga apply` writes. By parts, of the parts' hashes in a row.
    IdVector<PartId, std::string> partSha256{};

    bool operator==(const RecordedWinner&) const = default;
};

/// A finished sweep with all that decided it, and nothing else: no time, host, path or file name.
struct Record {
    std::int64_t formatVersion =
        recordFormatVersion; ///< It says which parts a record has, so it is written back as read.
    std::int64_t modelVersion = engineModelVersion;
    std::string inputSha256{};
    std::string modelName{}; ///< From inside the file. Format 1 has none.
    TargetStamp target{};
    SweepSettings settings{}; ///< Its `target` is the target's name, and never a path. `parting` is not IfLarge.
    Overview overview{};
    /// Nothing is absent from it. Each Cell::plan is the number of a PlanId, counted in grid order.
    SweepResult result{};
    PlanTable plans{};
    std::optional<RecordedWinner> winner{};
    std::optional<Sensitivity> sensitivity{};
};

/// The measures of this part of a cell that the record holds.
std::vector<const Measure*> recordedMeasures(const Record& record, Measure::Part part);

/// The grid and the objective are those of `result`. This applies the winner to hash it, which takes as long as a cell
/// does. Throws Stopped, or Error (BadSetting) if the sweep is unfinished.
Record makeRecord(const Subject& subject, const SweepResult& result, const std::stop_token& stop = {});

/// The hash of `module` as `pga apply` writes it for `target`.
std::string appliedSha256(const Module& module, const Target& target, const std::stop_token& stop = {});

/// The cell with these knobs, be it in the grid or the stock cell; null if there is none.
const Cell* findCell(const SweepResult& result, Knobs knobs);

} // namespace pga
