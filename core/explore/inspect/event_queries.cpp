#include "core/explore/inspect/event_queries.h"

#include "core/explore/inspect/search_words.h"

#include <charconv>

namespace pga {
namespace {

template <typename IdType, typename Holds>
IdSet<IdType> setOf(std::size_t count, const Holds& holds)
{
    IdSet<IdType> set(count);
    for (const IdType id : idRange<IdType>(0, count)) {
        if (holds(id))
            set.insert(id);
    }
    return set;
}

} // namespace

InstructionId instructionNamed(const Module& module, std::string_view name)
{
    for (const InstructionId id : module.instructions.ids()) {
        if (module.instructions[id].name.valid() && module.tables->texts[module.instructions[id].name] == name)
            return id;
    }
    std::size_t number = module.instructions.size();
    if (name.starts_with("I-"))
        std::from_chars(name.data() + 2, name.data() + name.size(), number);
    const InstructionId id(number);
    return number < module.instructions.size() && module.nameOf(id) == name ? id : InstructionId();
}

std::vector<EventId> findEvents(const Inspection& inspection, std::string_view typed)
{
    const SearchWords words(typed);
    if (words.empty())
        return {};
    const Module& module = *inspection.module;
    const ModuleTables& tables = *module.tables;
    const InstructionId named = instructionNamed(module, typed);
    const auto operations = setOf<OperationId>(tables.operations.size(), [&](OperationId id) {
        return words.occurIn({tables.operations[id].opcode, tables.operations[id].word("func")});
    });
    const auto operators = setOf<ModelOperatorId>(inspection.operators.rows.size(), [&](ModelOperatorId id) {
        const ModelOperator& source = inspection.sourceOf(id);
        return words.occurIn({source.name, source.type, source.scope});
    });
    // Building the names of all pieces would take longer than a frame.
    const bool namesPiece = typed.find("_VN_") != std::string_view::npos;
    const auto tensors = setOf<TensorId>(module.tensors.size(), [&](TensorId id) {
        const Tensor& tensor = module.tensors[id];
        const std::string_view stem = tables.texts[tensor.name];
        return words.occurIn({stem}) || (namesPiece && typed.starts_with(stem) && module.nameOf(id) == typed);
    });
    const bool asksForSpills = words.occurIn({"spill save reload table"});
    const auto matches = [&](const Event& event) {
        if (!event.isOwnWork(module))
            return !named.valid()
                && ((event.isSpill() && tensors.contains(event.spilled))
                    || (asksForSpills && words.occurIn({titleOf(event, module)})));
        if (named.valid())
            return event.instruction == named;
        const Instruction& instruction = module.instructions[event.instruction];
        return operations.contains(instruction.operation) || operators.contains(inspection.operatorOf(event))
            || std::ranges::any_of(module.operandsOf(instruction), [&](const Operand& operand) {
                   return operand.isAccess() && tensors.contains(operand.tensor);
               });
    };
    std::vector<EventId> found;
    for (const EventId id : inspection.timeline.events.ids()) {
        if (const Event& event = inspection.timeline.events[id]; event.lane != Lane::DmaTrigger && matches(event))
            found.push_back(id);
    }
    return found;
}

RangeSum sumOf(const Inspection& inspection, Cycles from, Cycles until)
{
    until = std::clamp(until, Cycles(), inspection.score.cycles);
    from = std::clamp(from, Cycles(), until);
    RangeSum sum{.length = until - from};
    for (std::size_t lane = 0; lane < laneCount; ++lane)
        sum.busy[lane] = inspection.timeline.lanes[lane].busy.within(from, until);
    const auto partOf = [&](Cycles start, Cycles end) {
        return std::max(std::min(end, until) - std::max(start, from), Cycles());
    };
    IdVector<ModelOperatorId, Cycles> critical(inspection.operators.rows.size());
    for (const Event& event : inspection.timeline.events) {
        if (event.start >= until)
            break;
        if (event.critical > Cycles())
            critical[inspection.operatorOf(event)] += partOf(event.start, event.start + event.critical);
        if (const Cycles part = partOf(event.start, event.end); part > Cycles() && event.lane != Lane::DmaTrigger) {
            ++sum.events;
            sum.hbmBytes += Bytes(scaled(event.hbmBytes.value, part.value, (event.end - event.start).value));
        }
    }
    for (const ModelOperatorId id : critical.ids()) {
        if (critical[id] > Cycles())
            sum.operators.emplace_back(id, critical[id]);
    }
    std::ranges::stable_sort(sum.operators, std::greater(), [](const auto& entry) { return entry.second; });
    return sum;
}

} // namespace pga
