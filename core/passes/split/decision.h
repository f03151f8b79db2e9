#pragma once

#include "core/base/ir/module.h"
#include "core/passes/split/knobs.h"

#include <optional>

namespace pga {

enum class Verdict : std::uint8_t {
    Split,
    // Refused after grouping.
    TooMuchDuplication,
    OverBudget,
    TooManyCopies,
    // Refused before grouping, in every cell alike.
    Skipped,
    StepsDiffer,
    Reinterpreted,
    ReadsUnwritten,
    ReadsThroughOutput,
    Indirect,
    Collective,
    Opaque,
    Aliased,
    Irregular,
    CrossesSections,
    NotConsidered, ///< An input, an output, a constant or a PSUM tensor.
};

/// The elements written to all pieces, over those with each write counted once.
struct Duplication {
    std::int64_t held = 0;
    std::int64_t distinct = 0;

    double factor() const { return distinct == 0 ? 1 : static_cast<double>(held) / static_cast<double>(distinct); }
    /// The lowest threshold that allows it.
    Threshold neededThreshold() const { return {distinct == 0 ? 100 : ceilDiv(held * 100, distinct)}; }
};

struct GroupingFigures {
    std::size_t pieces = 0;
    Duplication duplication{};
    Bytes largestPiece{}; ///< Per partition.
    std::int64_t transfers = 0; ///< Its loads and saves, with a save counted for each piece that holds it.
    std::int64_t cutTransfers = 0; ///< The DMA copies between partitions that those are cut into, where they must be.

    /// Each copy needs a trigger of its own, which soon costs more than the trip through HBM did.
    bool multipliesTransfers() const { return cutTransfers > 2 * transfers; }
};

/// What the splitter does with one tensor in one cell.
struct Decision {
    TensorId tensor{};
    Verdict verdict = Verdict::NotConsidered;
    std::optional<GroupingFigures> figures{}; ///< Absent if the tensor was refused before grouping.
    InstructionId culprit{}; ///< The instruction behind such a refusal, if there is one.

    bool split() const { return verdict == Verdict::Split; }
};

/// The decision in plain words: "duplication 1.61 is over 1.55".
std::string reasonOf(const Decision& decision, const Module& module, Threshold threshold, Bytes budget);

} // namespace pga
