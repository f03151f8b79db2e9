#include "core/explore/diagnose/evidence.h"

#include "core/base/support/figures.h"
#include "core/machine/cost/cost_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace pga {
namespace {

/// Events that cost the same are of one kind, and so are those that move one tensor too often. The kind that loses most
/// is the typical one: one remainder must not stand for a thousand full tiles, nor one long load for them. No valid id
/// if the cause lies only between the events.
EventId typicalEventOf(Cause cause, const OperatorGroup& group, const Inspection& inspection)
{
    struct Kind {
        Cycles total;
        EventId example;
    };
    const bool goesByTensor = cause == Cause::Spills || cause == Cause::ExtraTraffic || cause == Cause::Traffic;
    const ModelOperatorId id = std::ranges::max(group.members, {}, [&](ModelOperatorId each) {
        const OperatorCosts& costs = inspection.operators[each].costs;
        return std::pair(costs.exposedBy[cause] + costs.criticalBy[cause], costs.busyBy[cause]);
    });
    std::array<std::map<std::int64_t, Kind>, laneCount> kinds;
    std::array<std::pair<Cycles, Cycles>, laneCount> onLane{}; // On the critical path, and in all.
    for (const EventId own : inspection.operators.eventsOf[id]) {
        const Event& event = inspection.timeline.events[own];
        const Cycles cycles = causesIn(inspection, event, std::max(event.end - event.start, event.critical))[cause];
        if (cycles == Cycles())
            continue;
        const Cycles cost = inspection.execution.costOf(inspection.execution.startOrder[own.value]).preferred.busy;
        Kind& kind = kinds[indexOf(event.lane)][goesByTensor ? inspection.subjectOf(event).value : cost.value];
        kind.total += cycles;
        if (!kind.example.valid() || event.critical > inspection.timeline.events[kind.example].critical)
            kind.example = own;
        onLane[indexOf(event.lane)].first += std::min(cycles, event.critical);
        onLane[indexOf(event.lane)].second += cycles;
    }
    const auto& onWorstLane = kinds[static_cast<std::size_t>(std::ranges::max_element(onLane) - onLane.begin())];
    if (onWorstLane.empty())
        return {};
    return std::ranges::max_element(onWorstLane, {}, [](const auto& entry) { return entry.second.total; })
        ->second.example;
}

std::string idlePartitionsDetail(const Inspection& inspection, const Event& event)
{
    const Module& module = *inspection.module;
    const Instruction& instruction = module.instructions[event.instruction];
    if (matmulMacsOf(module, instruction) > 0) {
        return fmt::format("a matmul typically fills {} of the Tensor engine's 128 rows and {} of its 128 columns",
                           partitionsOf(module, module.inputsOf(instruction)[0]),
                           partitionsOf(module, module.outputsOf(instruction)[0]));
    }
    return fmt::format("a {} typically uses {} of 128 partitions", module.operationOf(instruction).opcode,
                       breadthOf(module, instruction).partitions);
}

std::string extraTrafficDetail(const Inspection& inspection, const Event& event)
{
    const TensorId id = inspection.subjectOf(event);
    const Tensor& tensor = inspection.study.module().tensors[id];
    const std::string name = inspection.study.module().nameOf(id);
    if (event.hbmBytes == Bytes())
        return name + " is copied within SBUF";
    if (tensor.kind == TensorKind::Internal)
        return fmt::format("{} goes through HBM ({})", name, inspection.reasonFor(id));
    return fmt::format("{} is moved {}", name,
                       figure::times(ratio(inspection.tensors[id].costs.hbmBytes, tensor.bytes())));
}

std::string bandwidthDetail(const Inspection& inspection, const Event& event)
{
    const OperatorCosts& costs = inspection.operators[inspection.operatorOf(event)].costs;
    const std::string name = inspection.study.module().nameOf(inspection.subjectOf(event));
    constexpr double mostlyNeeded = 0.5;
    if (const double memeff = inspection.score.memeff(); memeff < mostlyNeeded)
        return fmt::format("{} has to be moved, but such bytes are only {} of the run's traffic", name,
                           figure::percent(memeff));
    if (costs.macs == 0)
        return name + " has to be moved once, and only fewer bytes would help";
    return fmt::format(
        "it moves {}, and does only {} multiply-accumulates a byte", name,
        figure::plain(static_cast<double>(costs.macs) / static_cast<double>(std::max(costs.hbmBytes, Bytes(1)).value)));
}

std::string spillDetail(const Inspection& inspection, const Event& event)
{
    if (inspection.study.compiled() != nullptr)
        return "the compiler keeps " + inspection.module->nameOf(event.spilled) + " in HBM";
    const std::int64_t rows = inspection.module->tensors[event.spilled].rows;
    return inspection.study.module().nameOf(inspection.subjectOf(event)) + " does not fit in SBUF"
        + (rows * 2 <= partitionCount
               ? fmt::format(", where it leaves {} of the 128 partitions idle", partitionCount - rows)
               : "");
}

std::string detailOf(Cause cause, const Inspection& inspection, const Event& event)
{
    const Module& module = *inspection.module;
    const Target& target = inspection.study.target();
    switch (cause) {
    case Cause::Matmuls:
        return "the products are the model's own, so only fewer or narrower ones would help";
    case Cause::Float32Matmuls:
        return fmt::format("a matmul takes {} times as long as in bfloat16", target.matmulFloat32Factor);
    case Cause::EngineWork:
        return fmt::format("the run waits for the {} engine", nameOf(event.lane));
    case Cause::Traffic:
        return bandwidthDetail(inspection, event);
    case Cause::ExtraTraffic:
        return extraTrafficDetail(inspection, event);
    case Cause::ExtraMatmuls:
        return fmt::format("the matmuls do {} the model's multiply-accumulates, with zeros or over again",
                           figure::times(1 / inspection.operators[inspection.operatorOf(event)].neededMacs));
    case Cause::IdlePartitions:
        return idlePartitionsDetail(inspection, event);
    case Cause::ShortRuns:
        return fmt::format("a transfer typically moves {} contiguous bytes at a time",
                           transferShapeOf(module, module.instructions[event.instruction], target).run.value);
    case Cause::Transposes:
        return "the data has another axis on its partitions than the operator needs";
    case Cause::Spills:
        return spillDetail(inspection, event);
    case Cause::Overheads:
        return "the instructions are too short to hide their start-up and latency";
    case Cause::Guessed:
        break;
    }
    if (inspection.study.compiled() != nullptr)
        return "the opcode is not understood";
    return "the operator has no lowering, and is charged only its operands' traffic";
}

bool isDueToTiling(Cause cause, const Inspection& inspection, const Event& event)
{
    if (!inspection.study.isLowered())
        return false;
    if (cause == Cause::ExtraTraffic)
        return !isSkippable(inspection.tensors[inspection.subjectOf(event)].decision.verdict)
            && !isBaseline(inspection.splitting);
    return isLoss(cause) && cause != Cause::Guessed && cause != Cause::Spills;
}

} // namespace

Evidence evidenceOf(Cause cause, const OperatorGroup& group, const Inspection& inspection)
{
    EventId id = typicalEventOf(cause, group, inspection);
    if (!id.valid()) {
        const auto hasEvents = [&](ModelOperatorId each) { return !inspection.operators.eventsOf[each].empty(); };
        id = inspection.operators.eventsOf[*std::ranges::find_if(group.members, hasEvents)].front();
        cause = Cause::Overheads;
    }
    const Event& event = inspection.timeline.events[id];
    return {id, detailOf(cause, inspection, event), isDueToTiling(cause, inspection, event)};
}

} // namespace pga
