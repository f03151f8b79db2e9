#pragma once

#include "core/base/support/lists.h"
#include "core/explore/evaluate/study.h"
#include "core/explore/inspect/memory_map.h"
#include "core/explore/inspect/operator_tree.h"
#include "core/explore/inspect/tensor_table.h"
#include "core/explore/inspect/timeline.h"
#include "core/explore/settings/axes.h"

namespace pga {

/// All there is to see of one cell, or of the baseline. It keeps its study alive, and never changes.
/// If the cell is infeasible, `score.reason` says why, and only the tensors are filled in.
struct Inspection {
    Study study;
    Splitting splitting{};
    Plan plan{};
    Score score{};

    // These go by the ids of `study.module()`, as does every selection of a tensor.
    TensorRows tensors{};
    TensorIndex tensorIndex{};
    Lists<TensorId, EventId> eventsOf{}; ///< Those that touch it or its pieces, in order of start.
    Lists<TensorId, StayId> staysOf{};

    /// After split and fuse. Events and stays go by its ids; Tensor::origin leads back.
    std::shared_ptr<const Module> module{};
    std::shared_ptr<const Analysis> analysis{}; ///< Of that module. Null if it is the study's own.
    Program program{};
    Execution execution{}; ///< An event's id is its step's place in the order of starts.
    Timeline timeline{};
    MemoryMap memory{};
    OperatorTable operators{};
    std::array<OperatorTree, operatorGroupingCount> trees{};

    /// Null for the baseline.
    const Knobs* knobs() const { return std::get_if<Knobs>(&splitting); }
    /// "cell (5120, 1.3)" or "the baseline".
    std::string label() const;
    /// In plain words: "duplication 1.61 is over 1.55; accepted from level 7680".
    std::string reasonFor(TensorId tensor) const;
    /// "1.42 times the lower bound of 5.00 µs, set by the Tensor engine."
    std::string lowerBoundText() const;
    /// "cell (5120, 1.3) is infeasible: ...".
    std::string infeasibleText() const { return label() + " is infeasible: " + score.reason + "."; }
    /// The part of the run, from 0 to 1.
    double shareOf(Cycles cycles) const { return score.cycles > Cycles() ? ratio(cycles, score.cycles) : 0; }
    /// The untouched module's tensor that an event is about: what it spills, or moves to or from HBM, or writes.
    TensorId subjectOf(const Event& event) const;

    // Operators go by their rows in `operators`.
    ModelOperatorId operatorOf(const Event& event) const
    {
        return operators.rowOf(module->instructions[event.instruction].modelOperator);
    }
    const OperatorTree& treeBy(OperatorGrouping grouping) const { return trees[static_cast<std::size_t>(grouping)]; }
    const OperatorCosts& totalCosts() const
    {
        return treeBy(OperatorGrouping::None).groups()[OperatorTree::root].costs;
    }
    /// All empty for the row of no operator.
    const ModelOperator& sourceOf(ModelOperatorId id) const;
    /// Never empty.
    std::string nameOf(ModelOperatorId id) const;
    /// The same with the type, as in operatorLabelOf.
    std::string labelOf(ModelOperatorId id) const;
    /// "f32[8,4], f32[4,2] → f32[8,2]", and the last of those alone. BIR has no shapes.
    std::string shapesOf(ModelOperatorId id) const;
    /// "merged with x2, x3", or nothing. The names leave out the path that they share with its own.
    std::string mergedInto(ModelOperatorId id) const;
    std::string_view resultShapeOf(ModelOperatorId id) const;
};

/// "conv2/kernel (convolution)", without the type if the name has it. Empty for no operator.
std::string operatorLabelOf(const Module& module, ModelOperatorId id);

/// Runs one cell, or the baseline, and indexes the result. It takes about twice as long as scoring it.
/// `levels` are those of the sweep, ascending: reasons name the one that would accept a refused tensor.
std::shared_ptr<const Inspection> inspect(const Study& study, const Splitting& splitting,
                                          const std::stop_token& stop = {},
                                          const std::vector<Bytes>& levels = levelsOf(Grid::standard()));

} // namespace pga
