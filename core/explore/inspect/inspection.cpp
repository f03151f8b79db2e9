#include "core/explore/inspect/inspection.h"

#include "core/base/support/figures.h"
#include "core/base/support/stop.h"
#include "core/explore/inspect/breakpoints.h"
#include "core/explore/sweep/summary.h"
#include "core/passes/profile/profile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pga {
namespace {

/// Traffic through an alias counts for the tensor that owns the bytes.
TensorId originOf(const Module& module, TensorId tensor)
{
    return module.tensors[module.storageOf(tensor)].origin;
}

void findAcceptingLevels(Inspection& inspection, std::vector<Bytes> levels, const std::stop_token& stop)
{
    const Knobs knobs = *inspection.knobs();
    std::vector<TensorId> refused;
    for (const TensorRow& row : inspection.tensors) {
        if (dependsOnKnobs(row.decision.verdict))
            refused.push_back(row.decision.tensor);
    }
    std::erase(levels, knobs.level);
    std::ranges::sort(
        levels, {}, [&](Bytes level) { return std::pair(level < knobs.level, std::abs((level - knobs.level).value)); });
    for (auto level = levels.begin(); level != levels.end() && !refused.empty(); ++level) {
        const Plan plan = inspection.study.splitter().plan({*level, knobs.threshold}, stop);
        for (const TensorId id : refused) {
            if (plan.groupings[id])
                inspection.tensors[id].acceptingLevel = *level;
        }
        std::erase_if(refused, [&](TensorId id) { return plan.groupings[id] != nullptr; });
    }
}

void addDecisions(Inspection& inspection, const std::vector<Bytes>& levels, const std::stop_token& stop)
{
    inspection.tensors.resize(inspection.study.module().tensors.size());
    for (const TensorId id : inspection.tensors.ids())
        inspection.tensors[id].decision.tensor = id;
    if (isBaseline(inspection.splitting))
        return;
    for (const Decision& decision : inspection.study.splitter().decisions(*inspection.knobs(), stop))
        inspection.tensors[decision.tensor].decision = decision;
    findAcceptingLevels(inspection, levels, stop);
}

/// Calls visit(origin) once for each tensor of the untouched module that the event touches.
template <typename Visit>
void forEachOrigin(const Module& module, const Event& event, const Visit& visit)
{
    if (!event.isOwnWork(module)) {
        if (event.isSpill())
            visit(originOf(module, event.spilled));
        return;
    }
    const std::span<const Operand> operands = module.operandsOf(module.instructions[event.instruction]);
    const auto origin = [&](const Operand& operand) {
        return operand.isAccess() ? originOf(module, operand.tensor) : TensorId();
    };
    for (auto operand = operands.begin(); operand != operands.end(); ++operand) {
        if (operand->isAccess() && std::ranges::find(operands.begin(), operand, origin(*operand), origin) == operand)
            visit(origin(*operand));
    }
}

void addCosts(Inspection& inspection)
{
    const Module& module = *inspection.module;
    const auto costsOf = [&](TensorId tensor) -> TensorCosts& {
        return inspection.tensors[originOf(module, tensor)].costs;
    };
    for (const Instruction& instruction : module.instructions) {
        for (const Operand& operand : module.operandsOf(instruction)) {
            if (operand.isAccess())
                costsOf(operand.tensor).hbmBytes += hbmTrafficOf(module, instruction, operand);
        }
    }
    const Timeline& timeline = inspection.timeline;
    for (const Event& event : timeline.events) {
        if (event.isSpill()) {
            costsOf(event.spilled).hbmBytes += event.isOwnWork(module) ? Bytes() : event.hbmBytes;
            costsOf(event.spilled).spillBytes += event.hbmBytes;
        }
    }
    for (const EventId id : timeline.criticalPath) {
        forEachOrigin(module, timeline.events[id], [&](TensorId origin) {
            inspection.tensors[origin].costs.criticalCycles += timeline.events[id].critical;
        });
    }
}

void linkTensors(Inspection& inspection)
{
    const Module& module = *inspection.module;
    const auto& events = inspection.timeline.events;
    const auto& stays = inspection.memory.stays();
    const auto produceEvents = [&](const auto& add) {
        for (const EventId id : events.ids())
            forEachOrigin(module, events[id], [&](TensorId origin) { add(origin, id); });
    };
    const auto produceStays = [&](const auto& add) {
        for (const StayId id : stays.ids())
            add(originOf(module, stays[id].residency.tensor), id);
    };
    inspection.eventsOf = {inspection.tensors.size(), produceEvents};
    inspection.staysOf = {inspection.tensors.size(), produceStays};
}

void addOperators(Inspection& inspection, const std::stop_token& stop)
{
    inspection.operators = OperatorTable(inspection, stop);
    for (std::size_t grouping = 0; grouping < operatorGroupingCount; ++grouping) {
        throwIfStopped(stop);
        inspection.trees[grouping] = OperatorTree(inspection, static_cast<OperatorGrouping>(grouping));
    }
}

Trace run(Inspection& inspection, const std::stop_token& stop)
{
    const Study& study = inspection.study;
    Trace trace;
    if (isBaseline(inspection.splitting) || study.compiled() != nullptr) {
        inspection.plan.groupings.resize(study.module().tensors.size());
        inspection.module = study.sharedModule();
        inspection.score = study.compiled() ? replay(study.analysis(), *study.compiled(), study.target(), stop, &trace)
                                            : profile(study.analysis(), study.target(), stop, &trace);
        return trace;
    }
    inspection.plan = study.splitter().plan(*inspection.knobs(), stop);
    FusedModule fused = study.apply(inspection.plan, stop);
    inspection.score = profile(*fused.analysis, study.target(), stop, &trace);
    inspection.module = std::move(fused.module);
    inspection.analysis = std::move(fused.analysis);
    return trace;
}

std::string_view whyNotConsidered(const Tensor& tensor, bool splitsNothing)
{
    if (tensor.kind != TensorKind::Internal) {
        return enumNames<TensorKind>("", "an input, so never split", "an output, so never split",
                                     "a constant, so never split")[tensor.kind];
    }
    if (tensor.memory == Memory::Psum)
        return "in PSUM, so never split";
    return splitsNothing ? "the baseline splits nothing" : "in neither HBM nor SBUF, so never split";
}

} // namespace

std::string Inspection::label() const
{
    return study.compiled() ? "the compiled program" : pga::labelOf(splitting);
}

std::string Inspection::reasonFor(TensorId tensor) const
{
    const TensorRow& row = tensors[tensor];
    if (study.compiled() != nullptr && study.module().tensors[tensor].kind == TensorKind::Internal)
        return "placed by the compiler";
    if (row.decision.verdict == Verdict::NotConsidered)
        return std::string(whyNotConsidered(study.module().tensors[tensor], isBaseline(splitting)));
    std::string reason = reasonOf(row.decision, study.module(), knobs()->threshold, study.limits().budget);
    if (row.acceptingLevel) {
        reason += fmt::format("; accepted {} level {}", row.acceptingLevel > knobs()->level ? "from" : "at",
                              row.acceptingLevel->value);
    } else if (row.decision.verdict == Verdict::TooMuchDuplication) {
        reason += fmt::format("; accepted from threshold {:.2f}",
                              row.decision.figures->duplication.neededThreshold().factor());
    }
    return reason;
}

std::string Inspection::lowerBoundText() const
{
    const LowerBound& lowerBound = study.lowerBound();
    if (lowerBound.cycles() == Cycles())
        return "The lower bound is 0: no work is certain to remain.";
    std::string text =
        fmt::format("{} the lower bound of {}, set by {}", figure::times(ratio(score.cycles, lowerBound.cycles())),
                    figure::duration(lowerBound.cycles()), lowerBound.limitInWords());
    if (const Cycles roofline = study.roofline().value_or(Roofline()).cycles(); roofline > Cycles())
        text += fmt::format("; {} the roofline", figure::times(ratio(score.cycles, roofline)));
    return text + ".";
}

TensorId Inspection::subjectOf(const Event& event) const
{
    if (event.isSpill())
        return originOf(*module, event.spilled);
    TensorId subject;
    for (const Operand& operand : module->operandsOf(module->instructions[event.instruction])) {
        if (!operand.isAccess())
            continue;
        subject = originOf(*module, operand.tensor);
        if (!module->tensors[operand.tensor].onChip())
            break;
    }
    return subject;
}

const ModelOperator& Inspection::sourceOf(ModelOperatorId id) const
{
    static const ModelOperator none;
    return id.value < module->tables->modelOperators.size() ? module->tables->modelOperators[id] : none;
}

std::string Inspection::nameOf(ModelOperatorId id) const
{
    const ModelOperator& source = sourceOf(id);
    if (!source.name.empty() || !source.type.empty())
        return source.name.empty() ? source.type : source.name;
    return operators.costliest.size() == 1 ? "The whole module" : "Unnamed work";
}

std::string Inspection::labelOf(ModelOperatorId id) const
{
    return sourceOf(id).name.empty() ? nameOf(id) : operatorLabelOf(*module, id);
}

std::string Inspection::mergedInto(ModelOperatorId id) const
{
    constexpr std::size_t mostNamed = 8;
    const std::span names = sourceOf(id).mergedNames;
    if (names.empty())
        return {};
    const std::string_view own = sourceOf(id).name;
    const std::string_view path = own.substr(0, own.rfind('/') + 1);
    std::vector<std::string_view> shown;
    for (const std::string_view name : names.first(std::min(names.size(), mostNamed)))
        shown.push_back(name.substr(name.starts_with(path) ? path.size() : 0));
    return fmt::format("merged with {}{}", fmt::join(shown, ", "),
                       names.size() > mostNamed ? fmt::format(" and {} more", names.size() - mostNamed) : "");
}

std::string Inspection::shapesOf(ModelOperatorId id) const
{
    constexpr std::size_t mostInputs = 4;
    if (resultShapeOf(id).empty())
        return {};
    std::string text;
    const std::span<const OperatorOutline::Input> inputs = operators.inputsOf[id];
    for (const OperatorOutline::Input& input : inputs.first(std::min(inputs.size(), mostInputs)))
        text.append(text.empty() ? "" : ", ").append(module->tables->texts[input.shape]);
    if (inputs.size() > mostInputs)
        text += fmt::format(" and {} more", inputs.size() - mostInputs);
    return text.append(text.empty() ? "" : " → ").append(resultShapeOf(id));
}

std::string_view Inspection::resultShapeOf(ModelOperatorId id) const
{
    const ModuleTables& tables = *module->tables;
    return id.value < tables.outlines.size() ? tables.texts[tables.outlines[id].resultShape] : std::string_view();
}

std::string operatorLabelOf(const Module& module, ModelOperatorId id)
{
    if (!id.valid())
        return {};
    const ModelOperator& source = module.tables->modelOperators[id];
    if (source.name.empty())
        return source.type;
    return source.name.find(source.type) == std::string::npos ? source.name + " (" + source.type + ")" : source.name;
}

std::shared_ptr<const Inspection> inspect(const Study& study, const Splitting& splitting, const std::stop_token& stop,
                                          const std::vector<Bytes>& levels)
{
    Inspection inspection{.study = study, .splitting = splitting};
    Trace trace = run(inspection, stop);
    inspection.program = std::move(trace.program);
    inspection.execution = std::move(trace.execution);
    inspection.timeline = Timeline(std::move(trace.events), *inspection.module);
    throwIfStopped(stop);
    inspection.memory = MemoryMap(std::move(trace.stays), trace.order, inspection.timeline, *inspection.module);

    addDecisions(inspection, levels, stop);
    addCosts(inspection);
    throwIfStopped(stop);
    linkTensors(inspection);
    addOperators(inspection, stop);
    inspection.tensorIndex = TensorIndex(inspection, stop);
    return std::make_shared<Inspection>(std::move(inspection));
}

std::vector<Breakpoint> breakpointsOf(const Study& study, Bytes level, const std::stop_token& stop)
{
    std::map<Threshold, std::vector<TensorId>> needing;
    for (const Decision& decision : study.splitter().decisions({level, Threshold()}, stop)) {
        if (decision.verdict == Verdict::TooMuchDuplication)
            needing[decision.figures->duplication.neededThreshold()].push_back(decision.tensor);
    }
    std::vector<Breakpoint> breakpoints;
    breakpoints.reserve(needing.size());
    for (auto& [threshold, tensors] : needing)
        breakpoints.push_back({threshold, std::move(tensors)});
    return breakpoints;
}

} // namespace pga
