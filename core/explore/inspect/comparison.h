#pragma once

#include "core/explore/inspect/inspection.h"
#include "core/explore/threads/executor.h"

namespace pga {

/// What became of a tensor on one side of a comparison.
struct TensorOutcome {
    TensorId tensor{}; ///< In that side's untouched module. Not valid if that has no tensor of the name.
    Memory memory = Memory::Hbm;
    std::size_t pieces = 0; ///< 1 if it is whole; 0 if it is absent or dropped.
    TensorCosts costs{};

    /// "whole in HBM", "4 pieces in SBUF", "dropped" or "absent".
    std::string text() const;
};

struct TensorChange {
    std::string name{};
    TensorOutcome before{};
    TensorOutcome after{};
    /// If not, only its traffic changed, through what happened to others.
    bool isDecision = false;
    /// The cycles of `after`, less those of the same plan with this one change undone: positive if it costs time.
    /// Absent until it is measured, and if either plan is infeasible.
    std::optional<Cycles> cost{};
    /// Between two modules: what our splitter makes of the tensor in the first.
    std::optional<TensorOutcome> ours{};

    /// `after` in words. It also tells apart "4 pieces in SBUF, cut elsewhere" and "the same".
    std::string afterText() const;
    /// Whether the second module has the number of pieces that we make, in the same memory.
    bool agreesWithOurs() const;
    Bytes hbmChange() const { return after.costs.hbmBytes - before.costs.hbmBytes; }
    Bytes spillChange() const { return after.costs.spillBytes - before.costs.spillBytes; }
};

constexpr std::string_view costNote = "A change's cycles are measured by undoing it alone and simulating again, so "
                                      "they need not add up to the difference.";

struct Comparison {
    std::shared_ptr<const Inspection> before;
    std::shared_ptr<const Inspection> after;
    std::string beforeLabel{};
    std::string afterLabel{};
    /// The cell behind TensorChange::ours.
    std::shared_ptr<const Inspection> ours{};
    /// Where the sides differ in their target or their loading: the later side's score under the earlier one's knobs.
    std::optional<Score> withEarlierKnobs{};
    /// Decisions come first, led by the one that best explains the difference in cycles.
    std::vector<TensorChange> changes{};
    /// Whether measureChanges can add costs, and has not yet.
    bool awaitsMeasuring = false;

    std::size_t changedDecisions() const;
    /// "cell (2560, 1.05) takes 1200 cycles (4.1%) more than the baseline; 3 decisions differ."
    std::string headline() const;
    /// The measured change that does most to make `after` slower, or faster, than `before`; null if there is none.
    const TensorChange* culprit() const;
};

/// Whether compareCells takes their cells.
inline bool haveOneModuleAndTarget(const Study& a, const Study& b)
{
    return a.sharedModule() == b.sharedModule() && a.target() == b.target();
}

/// Two cells of one module: the pinned one and the selected one. Their studies may differ in their limits.
/// It simulates nothing.
std::shared_ptr<const Comparison> compareCells(std::shared_ptr<const Inspection> before,
                                               std::shared_ptr<const Inspection> after);

/// Two cells of one model that was loaded twice, or is simulated on two targets. Tensors are matched by name. No single
/// change is measured, since the settings bear on all of them. Instead one more simulation tells their part of the
/// difference from that of the knobs.
std::shared_ptr<const Comparison> compareAcrossSettings(std::shared_ptr<const Inspection> before,
                                                        std::shared_ptr<const Inspection> after,
                                                        const std::stop_token& stop = {});

constexpr std::size_t defaultMeasuredChanges = 16;

/// The same comparison with the costs of the `limit` likeliest changes, which take one simulation each.
std::shared_ptr<const Comparison> measureChanges(const Comparison& comparison, Executor& executor,
                                                 const std::stop_token& stop = {},
                                                 std::size_t limit = defaultMeasuredChanges);

struct ModuleSide {
    const Study& study;
    std::string name;
    Splitting splitting{};
};

/// Two modules. Tensors are matched by name, and NAME_VN_k counts as a piece of NAME. Those pieces are set against the
/// ones that the knobs `ours` give in the first module.
std::shared_ptr<const Comparison> compareModules(const ModuleSide& before, const ModuleSide& after,
                                                 std::optional<Knobs> ours, const std::stop_token& stop = {});

} // namespace pga
