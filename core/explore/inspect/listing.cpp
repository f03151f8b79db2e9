#include "core/explore/inspect/listing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace pga {
namespace {

std::vector<EventId> withoutTriggers(const Inspection& inspection, std::span<const EventId> events)
{
    std::vector<EventId> kept;
    std::ranges::copy_if(events, std::back_inserter(kept),
                         [&](EventId id) { return inspection.timeline.events[id].lane != Lane::DmaTrigger; });
    return kept;
}

/// As Python slices.
std::string sliceText(std::int64_t first, std::int64_t count, std::int64_t size)
{
    if (count == size)
        return ":";
    return fmt::format("{}:{}", first == 0 ? "" : std::to_string(first), first + count);
}

/// Empty for all of a tensor.
std::string placeText(const Module& module, const Operand& access)
{
    if (access.isDynamic)
        return "[?]";
    const Tensor& tensor = module.tensors[access.tensor];
    const Pattern& pattern = module.patternOf(access);
    const std::int64_t pitch = std::max<std::int64_t>(tensor.rowBytes.value / sizeOf(access.dtype), 1);
    const std::int64_t rows = pattern[0].count;
    const std::int64_t columns = pattern.elements() / rows;
    const bool isBlock = (rows == 1 || pattern[0].step == pitch) && access.offset % pitch + columns <= pitch
        && pattern.contiguousRun() >= columns;
    if (isBlock && rows == tensor.rows && columns == pitch)
        return {};
    if (isBlock) {
        return fmt::format("[{}, {}]", sliceText(access.offset / pitch, rows, tensor.rows),
                           sliceText(access.offset % pitch, columns, pitch));
    }
    std::string text = fmt::format("[{};", access.offset);
    for (const Pair& pair : pattern)
        text += fmt::format(" {}*{}", pair.count, pair.step);
    return text + "]";
}

std::string operandsText(const Module& module, std::span<const Operand> operands)
{
    std::vector<std::string> texts;
    for (const Operand& operand : operands) {
        if (operand.isAccess()) {
            texts.push_back(module.nameOf(operand.tensor) + placeText(module, operand));
            continue;
        }
        constexpr std::string_view key = R"("value":)";
        const std::string_view kept = module.tables->texts[operand.keptKeys];
        const std::size_t start = kept.find(key);
        const std::string_view rest = start == std::string_view::npos ? "register" : kept.substr(start + key.size());
        texts.emplace_back(rest.substr(0, rest.find(',')));
    }
    return fmt::to_string(fmt::join(texts, ", "));
}

/// "Activation.Exp": the opcode with the attributes that say what it computes.
std::string mnemonicOf(const Operation& operation)
{
    std::string text = operation.opcode;
    if (operation.isTranspose)
        text += ".transpose";
    for (const std::string_view key : {"func", "op", "op0", "op1", "cce_op", "kind", "perf_mode"}) {
        if (const std::string_view word = operation.word(key); !word.empty() && word != "bypass" && word != "None")
            text.append(".").append(word);
    }
    return operation.opClass == OpClass::Memset ? text.append(" ").append(operation.attribute("constant")) : text;
}

std::string tallyText(const std::map<std::string_view, std::size_t>& counts)
{
    std::vector<std::pair<std::string_view, std::size_t>> sorted(counts.begin(), counts.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
    std::string text;
    for (const auto& [title, count] : sorted)
        text += fmt::format("{}{} {}", text.empty() ? "" : ", ", fmt::group_digits(count), title);
    return text.empty() ? "no instructions" : text;
}

/// Counts by small numbers first, since comparing words for each of many instructions takes longer than a frame.
std::map<std::string_view, std::size_t> byOpcode(const Module& module, const IdVector<OperationId, std::size_t>& uses)
{
    std::map<std::string_view, std::size_t> counts;
    for (const OperationId id : uses.ids()) {
        if (uses[id] > 0)
            counts[module.tables->operations[id].opcode] += uses[id];
    }
    return counts;
}

} // namespace

Listing listingOf(const Inspection& inspection, ModelOperatorId id)
{
    const std::span<const InstructionId> before = inspection.operators.untouchedInstructionsOf[id];
    return {{before.begin(), before.end()}, withoutTriggers(inspection, inspection.operators.eventsOf[id])};
}

Listing listingOf(const Inspection& inspection, TensorId id)
{
    const TensorId storage = inspection.study.module().storageOf(id);
    const Accesses& accesses = inspection.study.analysis().accesses;
    Listing listing{.after = withoutTriggers(inspection, inspection.eventsOf[storage])};
    for (const OperandId access : accesses.of(storage)) {
        if (listing.before.empty() || listing.before.back() != accesses.instructionOf(access))
            listing.before.push_back(accesses.instructionOf(access));
    }
    return listing;
}

std::string codeOf(const Module& module, InstructionId id)
{
    const Instruction& instruction = module.instructions[id];
    const std::span<const Operand> operands = module.operandsOf(instruction);
    std::string text = operandsText(module, module.outputsOf(instruction));
    if (!text.empty())
        text += readsItsOutput(module, instruction) ? " += " : " = ";
    text += mnemonicOf(module.operationOf(instruction));
    if (instruction.inputCount > 0)
        text += " " + operandsText(module, module.inputsOf(instruction));
    if (instruction.indexCount > 0)
        text += " at " + operandsText(module, operands.subspan(instruction.inputCount, instruction.indexCount));
    return text;
}

std::string codeOf(const Module& module, const Event& event)
{
    if (event.isOwnWork(module))
        return codeOf(module, event.instruction);
    if (event.kind == EventKind::TableLoad)
        return "table load for " + mnemonicOf(module.operationOf(module.instructions[event.instruction]));
    return fmt::format("{} {}", titleOf(event, module), module.nameOf(event.spilled));
}

std::string tallyOf(const Module& module, std::span<const InstructionId> instructions)
{
    IdVector<OperationId, std::size_t> uses(module.tables->operations.size());
    for (const InstructionId id : instructions)
        ++uses[module.instructions[id].operation];
    return tallyText(byOpcode(module, uses));
}

std::string tallyOf(const Inspection& inspection, std::span<const EventId> events)
{
    const Module& module = *inspection.module;
    IdVector<OperationId, std::size_t> uses(module.tables->operations.size());
    std::map<std::string_view, std::size_t> spills;
    for (const EventId id : events) {
        const Event& event = inspection.timeline.events[id];
        ++(event.kind == EventKind::Instruction ? uses[module.instructions[event.instruction].operation]
                                                : spills[titleOf(event, module)]);
    }
    spills.merge(byOpcode(module, uses));
    return tallyText(spills);
}

} // namespace pga
