#pragma once

#include "core/base/support/id_set.h"
#include "core/base/support/lists.h"
#include "core/explore/inspect/causes.h"

#include <stop_token>

namespace pga {

/// What a model operator, or a group of them, costs in one run. Over all operators, `macs`, `hbmBytes`, `critical`
/// and `exposed` add up to the module's.
struct OperatorCosts {
    std::size_t instructions = 0;
    std::int64_t macs = 0;
    /// Two for each multiply-accumulate, or without any, the elements that its instructions go through.
    double operations = 0;
    Bytes hbmBytes{}; ///< Spills included.
    std::array<Cycles, laneCount> busyOn{};
    Cycles critical{};
    Cycles exposed{}; ///< Its part of the run's time. See exposure.h.
    std::array<Cycles, laneCount> exposedOn{};
    /// The least that it can take: its MACs at the peak rate, or at the bandwidth of HBM those of its operands and
    /// results that do not stay on chip.
    Cycles roofline{};
    CyclesByCause criticalBy{};
    CyclesByCause exposedBy{};
    CyclesByCause busyBy{}; ///< Summed over the lanes.

    OperatorCosts& operator+=(const OperatorCosts& other);
    /// On its busiest lane.
    Cycles busy() const { return std::ranges::max(busyOn); }
    /// What it would take if its lanes overlapped at best, unless the run waits for it even longer.
    Cycles time() const { return std::max(busy(), exposed); }
    /// Zero if it has no roofline.
    double overRoofline() const { return roofline > Cycles() ? ratio(time(), roofline) : 0; }
    /// What most of its time goes to.
    Cause limit() const { return (exposed * 2 >= busy() ? exposedBy : busyBy).largest(); }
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
    /// Those with instructions or MACs, by falling exposed time. Views and constants have neither.
    std::vector<ModelOperatorId> costliest;
    Lists<ModelOperatorId, EventId> eventsOf; ///< In order of start.
    Lists<ModelOperatorId, InstructionId> untouchedInstructionsOf;
    /// The graph's edges, or for BIR those that its tensors show.
    Lists<ModelOperatorId, OperatorOutline::Input> inputsOf;
    Lists<ModelOperatorId, ModelOperatorId> usersOf;
    IdSet<InstructionId> transposeCopies; ///< They take the result of a transposing matmul out of PSUM.
};

/// Divides `cycles` from an event's start among the causes.
CyclesByCause causesIn(const Inspection& inspection, const Event& event, Cycles cycles);

} // namespace pga
