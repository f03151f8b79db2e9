#include "core/explore/inspect/findings.h"

#include "core/explore/inspect/inspection.h"
#include "core/machine/cost/cost_model.h"

#include <fmt/format.h>

#include <map>

namespace pga {
namespace {

constexpr std::size_t usualFindings = 3;
// Shares of the run.
constexpr double leastWorthTelling = 0.02;
constexpr double tooLargeToOmit = 0.1;
/// Times an operator's roofline.
constexpr double farOverRoofline = 2;

std::string cyclesAndShare(const Inspection& inspection, Cycles cycles)
{
    return fmt::format("{} cycles ({:.1f}%)", fmt::group_digits(cycles.value), 100 * inspection.shareOf(cycles));
}

/// Operators that are alike have the same key. BIR has no shapes, so its operators go by their names.
std::string likenessOf(const Inspection& inspection, ModelOperatorId id)
{
    const ModelOperator& source = inspection.sourceOf(id);
    return source.type + ' ' + (inspection.study.isLowered() ? inspection.shapesOf(id) : source.name);
}

/// The worst event on the worst lane. One long load must not stand for a thousand matmuls.
EventId evidenceFor(const Inspection& inspection, ModelOperatorId id, Cause cause)
{
    struct OnLane {
        Cycles total;
        Cycles most;
        EventId worst;
    };
    std::array<OnLane, laneCount> lanes{};
    for (const EventId own : inspection.operators.eventsOf[id]) {
        const Event& event = inspection.timeline.events[own];
        const Cycles cycles = event.critical > Cycles() ? criticalCausesOf(inspection, event)[cause] : Cycles();
        OnLane& lane = lanes[indexOf(event.lane)];
        lane.total += cycles;
        if (cycles > lane.most)
            lane = {lane.total, cycles, own};
    }
    return std::ranges::max(lanes, {}, &OnLane::total).worst;
}

std::string idlePartitionsDetail(const Inspection& inspection, const Event& event)
{
    const Module& module = *inspection.module;
    const Instruction& instruction = module.instructions[event.instruction];

    if (matmulMacsOf(module, instruction) > 0) {
        return fmt::format("a matmul fills {} of the Tensor engine's 128 rows and {} of its 128 columns",
                           partitionsOf(module, module.inputsOf(instruction)[0]),
                           partitionsOf(module, module.outputsOf(instruction)[0]));
    }
    return fmt::format("one {} uses {} of 128", module.operationOf(instruction).opcode,
                       breadthOf(module, instruction).partitions);
}

std::string trafficDetail(const Inspection& inspection, const Event& event)
{
    const TensorId id = inspection.subjectOf(event);
    const Tensor& tensor = inspection.study.module().tensors[id];
    const std::string name = inspection.study.module().nameOf(id);
    if (event.hbmBytes == Bytes())
        return name + " is copied within SBUF";
    if (tensor.kind == TensorKind::Internal)
        return fmt::format("{} goes through HBM ({})", name, inspection.reasonFor(id));
    return fmt::format("{} is moved {:.1f} times", name, ratio(inspection.tensors[id].costs.hbmBytes, tensor.bytes()));
}

std::string bandwidthDetail(const Inspection& inspection, const Finding& finding, const Event& event)
{
    const OperatorCosts& costs = inspection.operators[finding.modelOperator].costs;
    const std::string name = inspection.study.module().nameOf(inspection.subjectOf(event));
    if (costs.macs == 0)
        return name + " has to be moved once, and only fewer bytes would help";
    return fmt::format(
        "it moves {} for only {:.1f} multiply-accumulates a byte, so a larger batch or narrower types would help", name,
        static_cast<double>(costs.macs) / static_cast<double>(std::max(costs.hbmBytes, Bytes(1)).value));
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

std::string detailOf(const Inspection& inspection, const Finding& finding)
{
    const Event& event = inspection.timeline.events[finding.evidence];
    const Module& module = *inspection.module;
    const Target& target = inspection.study.target();
    switch (finding.cause) {
    case Cause::Matmuls:
        return "they run at the Tensor engine's full pace";
    case Cause::Float32Matmuls:
        return fmt::format("they take {} times as long as in bfloat16", target.matmulFloat32Factor);
    case Cause::EngineWork:
        return fmt::format("the run waits for the {} engine", nameOf(event.lane));
    case Cause::Traffic:
        return bandwidthDetail(inspection, finding, event);
    case Cause::ExtraTraffic:
        return trafficDetail(inspection, event);
    case Cause::ExtraMatmuls:
        return fmt::format("they do {:.1f} times the model's multiply-accumulates, with zeros or over again",
                           1 / inspection.operators[finding.modelOperator].neededMacs);
    case Cause::IdlePartitions:
        return idlePartitionsDetail(inspection, event);
    case Cause::ShortRuns:
        return fmt::format("a transfer moves {} contiguous bytes at a time",
                           transferShapeOf(module, module.instructions[event.instruction], target).run.value);
    case Cause::Transposes:
        return "its data lies across the partitions that it needs";
    case Cause::Spills:
        return spillDetail(inspection, event);
    case Cause::Overheads:
        return "its instructions are too short to hide their start-up and latency";
    case Cause::Guessed:
        break;
    }
    if (inspection.study.compiled() != nullptr)
        return "its opcode is not understood";
    return "it has no lowering, and is charged only its operands' traffic";
}

bool isDueToTiling(const Inspection& inspection, const Finding& finding)
{
    if (finding.cause == Cause::ExtraTraffic) {
        const TensorId tensor = inspection.subjectOf(inspection.timeline.events[finding.evidence]);
        return !isSkippable(inspection.tensors[tensor].decision.verdict) && !isBaseline(inspection.splitting);
    }
    return isLoss(finding.cause) && finding.cause != Cause::Guessed && finding.cause != Cause::Spills;
}

std::string summaryOf(const Inspection& inspection, const Finding& finding, bool isFirstOfOperator)
{
    const bool isOne = finding.alike == 0;
    std::string text = fmt::format("{}{} {}{} {} {} {}: {}.", inspection.nameOf(finding.modelOperator),
                                   isOne ? "" : fmt::format(" and {} like it", finding.alike),
                                   isLoss(finding.cause) ? "lose" : "spend", isOne ? "s" : "",
                                   cyclesAndShare(inspection, finding.cycles), isLoss(finding.cause) ? "to" : "on",
                                   nameOf(finding.cause), detailOf(inspection, finding));
    if (const double over = inspection.operators[finding.modelOperator].costs.overRoofline();
        isFirstOfOperator && over >= farOverRoofline)
        text += fmt::format(" It takes {:.1f} times its roofline.", over);
    return text;
}

void putIntoWords(const Inspection& inspection, Finding& finding, bool isFirstOfOperator)
{
    finding.text = finding.summary = summaryOf(inspection, finding, isFirstOfOperator);
    finding.isDueToTiling = inspection.study.isLowered() && isDueToTiling(inspection, finding);
    if (!finding.repeatsCause && inspection.shareOf(finding.totalCycles - finding.cycles) >= leastWorthTelling)
        finding.text +=
            fmt::format(" Over all operators this comes to {:.1f}%.", 100 * inspection.shareOf(finding.totalCycles));
    if (finding.isDueToTiling)
        finding.text += " This tool's own tiling is to blame, and the real compiler's may differ.";
}

/// Of all operators that are alike, with the costliest to stand for them.
std::map<std::string, Finding> findingsByLikeness(const Inspection& inspection, Cause cause)
{
    std::map<std::string, Finding> groups;
    const auto cyclesOf = [&](ModelOperatorId id) { return inspection.operators[id].costs.criticalBy[cause]; };
    for (const ModelOperatorId id : inspection.operators.costliest) {
        if (cyclesOf(id) == Cycles())
            continue;
        const auto [entry, isNew] =
            groups.try_emplace(likenessOf(inspection, id), Finding{.cause = cause, .modelOperator = id});
        Finding& group = entry->second;
        group.cycles += cyclesOf(id);
        group.alike += isNew ? 0 : 1;
        if (cyclesOf(id) > cyclesOf(group.modelOperator))
            group.modelOperator = id;
    }
    return groups;
}

} // namespace

std::vector<Finding> findingsOf(const Inspection& inspection)
{
    if (inspection.score.cycles <= Cycles())
        return {};
    const CyclesByCause& totals =
        inspection.treeBy(OperatorGrouping::None).groups()[OperatorTree::root].costs.criticalBy;
    std::vector<Finding> findings;
    const auto add = [&](Finding finding) {
        const auto earlier = std::ranges::find(findings, finding.cause, &Finding::cause);
        finding.repeatsCause = earlier != findings.end();
        finding.totalCycles = totals[finding.cause];
        finding.evidence = evidenceFor(inspection, finding.modelOperator, finding.cause);
        putIntoWords(inspection, finding,
                     std::ranges::find(findings, finding.modelOperator, &Finding::modelOperator) == findings.end());
        const auto place = finding.repeatsCause ? earlier + 1 : findings.end();
        findings.insert(place, std::move(finding));
    };
    for (CyclesByCause left = totals;; left[left.largest()] = {}) {
        const Cause cause = left.largest();
        if (inspection.shareOf(left[cause]) < (findings.size() < usualFindings ? leastWorthTelling : tooLargeToOmit))
            break;
        const auto groups = findingsByLikeness(inspection, cause);
        add(std::ranges::max_element(groups, {}, [](const auto& entry) { return entry.second.cycles; })->second);
    }
    const ModelOperatorId costliest = inspection.operators.costliest.front();
    const OperatorCosts& costs = inspection.operators[costliest].costs;
    const Cause cause = costs.criticalBy.largest();
    const auto saysSo = [&](const Finding& finding) {
        return finding.modelOperator == costliest && finding.cause == cause;
    };
    if (inspection.shareOf(costs.critical) >= tooLargeToOmit && std::ranges::none_of(findings, saysSo))
        add({.cause = cause, .cycles = costs.criticalBy[cause], .modelOperator = costliest});
    return findings;
}

} // namespace pga
