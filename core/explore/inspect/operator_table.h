#pragma once

#include "core/base/support/id_set.h"
#include "core/base/support/lists.h"
#include "core/explore/inspect/causes.h"

#include <stop_token>

namespace pga {

/// What a model operator, or a group of them, costs in one run. Over all operators, `macs`, `hbmBytes` and `critical`
/// add up to the module's.
struct OperatorCosts {
    std::size_t instructions = 0;
    std::int64_t macs = 0;
    /// Two for each multiply-accumulate, or without any, the elements that its instructions go through.
    double operations = 0;
    Bytes hbmBytes{}; ///< Spills included.
    std::array<Cycles, laneCount> busyOn{};
    Cycles critical{};
    /// The least that it would take alone: its MACs at the peak rate, or its operands and results through HBM.
    Cycles roofline{};
    CyclesByCause criticalBy{};
    CyclesByCause busyBy{}; ///< Summed over the lanes.

    OperatorCosts& operator+=(const OperatorCosts& other);
    /// On its busiest lane.
    Cycles busy() const { return std::ranges::max(busyOn); }
    /// What it would take if its lanes overlapped at best, unless the run waits for it even longer.
    Cycles time() const { return std::max(busy(), critical); }
    /// Zero if it has no roofline. Under 1 if its values stay on chip.
    double overRoofline() const { return roofline > Cycles() ? ratio(time(), roofline) : 0; }
    /// What most of its time goes to.
    Cause limit() const { return (critical * 2 >= busy() ? criticalBy : busyBy).largest(); }
};

struct OperatorRow {
    OperatorCosts costs{};
    double neededMacs = 1; ///< The model's, over those that its instructions do. Zero if the model has none.
    bool isApproximated = false;
    TensorId result{}; ///< The tensor of the untouched module that it hands on, if any.
};

struct Inspection;

/// The model's operators in one run. One more row than the module has operators holds the instructions that name none.
struct OperatorTable {
    OperatorTable() = default;
    /// It needs the inspection's timeline and its tensors' costs.
    OperatorTable(const Inspection& inspection, const std::stop_token& stop);

    const OperatorRow& operator[](ModelOperatorId id) const { return rows[id]; }
    /// The row of an instruction's or a tensor's operator.
    ModelOperatorId rowOf(ModelOperatorId named) const
    {
        return named.valid() ? named : ModelOperatorId(rows.size() - 1);
    }

    IdVector<ModelOperatorId, OperatorRow> rows;
    /// Those with instructions or MACs, by falling critical cycles. Views and constants have neither.
    std::vector<ModelOperatorId> costliest;
    Lists<ModelOperatorId, EventId> eventsOf; ///< In order of start.
    Lists<ModelOperatorId, InstructionId> untouchedInstructionsOf;
    /// The graph's edges, or for BIR those that its tensors show.
    Lists<ModelOperatorId, OperatorOutline::Input> inputsOf;
    Lists<ModelOperatorId, ModelOperatorId> usersOf;
    IdSet<InstructionId> transposeCopies; ///< They take the result of a transposing matmul out of PSUM.
};

/// Where an event's part of the critical path goes.
CyclesByCause criticalCausesOf(const Inspection& inspection, const Event& event);

} // namespace pga
