#include "core/readers/bir/instruction_reader.h"

#include "core/base/support/stop.h"
#include "core/readers/bir/bir_fields.h"
#include "core/readers/bir/outline.h"

#include <cmath>

namespace pga::bir {
namespace {

bool listsDependencies(const JsonValue::Member& member)
{
    return (member.key.ends_with("dependencies") || member.key == "descendants") && !member.value.elements().empty();
}

void requireStraightLine(std::string_view opcode, bool hasBlocks)
{
    if (opcode == "DMATrigger" || opcode == "DMABlock")
        failStage("its transfers are already in queues, so this dump is from after scheduling");
    if (hasBlocks || opcode.ends_with("Branch") || opcode == "Break")
        throw Error(ErrorKind::Unsupported, {},
                    "run-time control flow (" + std::string(opcode) + ") cannot be modelled");
}

struct Bounds {
    std::int64_t first = 0;
    std::int64_t end = 0;
    std::int64_t stride = 1;

    double iterations() const
    {
        const double length = static_cast<double>(end) - static_cast<double>(first);
        return std::max(0.0, std::ceil(length / static_cast<double>(stride)));
    }
};

} // namespace

struct InstructionReader::Fields {
    JsonValue name;
    JsonValue opcode;
    JsonValue inputs;
    JsonValue indices;
    JsonValue outputs;
    JsonValue debug;
    JsonValue blocks;
    Engine engine = Engine::Unassigned;

    JsonValue* slotFor(std::string_view key)
    {
        if (key == "name")
            return &name;
        if (key == "opcode")
            return &opcode;
        if (key == "ins")
            return &inputs;
        if (key == "outs")
            return &outputs;
        if (key == "debug")
            return &debug;
        if (key == "blocks")
            return &blocks;
        return key == "indirection_ins" ? &indices : nullptr;
    }
};

InstructionReader::InstructionReader(ModuleBuilder& builder, AllocationReader& allocations, std::size_t maxInstructions,
                                     std::stop_token stop)
    : m_builder(builder)
    , m_allocations(allocations)
    , m_operands(builder, allocations)
    , m_maxInstructions(maxInstructions)
    , m_stop(std::move(stop))
{
}

void InstructionReader::readBlocks(JsonValue blocks, std::span<const std::string_view> batches)
{
    std::size_t index = 0;
    const std::function<bool(JsonValue)> readNext = [&](JsonValue json) {
        within("instruction", json, index++, [&] { read(json); });
        return true;
    };
    for (const JsonValue block : listField("blocks", blocks)) {
        for (const JsonValue entry : optionalListField("instructions", block["instructions"]))
            forEachElement(entry, batches, readNext);
    }
}

void InstructionReader::read(JsonValue json)
{
    throwIfStopped(m_stop);
    const Fields fields = sortFields(json);
    const std::string_view opcode = stringField("opcode", fields.opcode);
    if (opcode == "Loop") {
        unroll(json);
        return;
    }
    requireStraightLine(opcode, fields.blocks.exists());
    requireRoomFor(1);

    Module& module = m_builder.module();
    Instruction instruction{
        .operation = operationOf(opcode),
        .firstOperand = module.operands.nextId(),
        .name = m_builder.tables().texts.add(fields.name.string().value_or("")),
        .dependencies = m_builder.tables().texts.add(m_dependencies),
        .modelOperator = fields.debug.exists() ? m_allocations.modelOperator(fields.debug) : ModelOperatorId(),
        .engine = fields.engine,
    };
    instruction.inputCount = readOperands("ins", fields.inputs);
    instruction.indexCount = readOperands("indirection_ins", fields.indices);
    instruction.outputCount = readOperands("outs", fields.outputs);
    module.instructions.add(instruction);

    for (const Operand& output : module.outputsOf(instruction)) {
        if (output.isAccess() && !module.tensors[output.tensor].modelOperator.valid())
            module.tensors[output.tensor].modelOperator = instruction.modelOperator;
    }
}

InstructionReader::Fields InstructionReader::sortFields(JsonValue json)
{
    Fields fields;
    m_attributes.clear();
    m_dependencies.clear();
    for (const JsonValue::Member member : json.members()) {
        const std::optional<Engine> engine =
            member.key == "engine" ? engineWithBirName(member.value.string().value_or("")) : std::nullopt;
        if (JsonValue* slot = fields.slotFor(member.key))
            *slot = member.value;
        else if (engine)
            fields.engine = *engine;
        else if (member.key == "predicates" && !member.value.elements().empty())
            failStage("predicates cannot be modelled, as their format is not public");
        else if (listsDependencies(member))
            member.appendTo(m_dependencies);
        else
            m_attributes.push_back(member);
    }
    return fields;
}

void InstructionReader::unroll(JsonValue loop)
{
    const JsonValue axis = loop["LoopAxis"];
    if (!axis.isObject())
        failField("LoopAxis", axis, "an object");
    const auto bound = [&](std::string_view key, std::int64_t ifAbsent) {
        const std::optional<std::int64_t> value = axis[key].exists() ? evaluate(axis[key], m_loops) : ifAbsent;
        if (!value)
            throw Error(ErrorKind::Unsupported, {},
                        "a loop whose bounds are known only at run time cannot be modelled");
        return *value;
    };
    if (!axis["ub"].exists())
        failField("ub", {}, {});
    const Bounds bounds{bound("lb", 0), bound("ub", 0), bound("stride", 1)};
    if (bounds.stride <= 0)
        failField("stride", axis["stride"], "positive");
    requireRoomFor(bounds.iterations() * unrolledSize(loop["blocks"]));

    m_loops.push_back({stringField("name", axis["name"]), bounds.first});
    for (; m_loops.back().value < bounds.end;
         m_loops.back().value = multiplyAdd(m_loops.back().value, 1, bounds.stride)) {
        // Loops with nothing in them must end too.
        if (++m_iterations > 4 * m_maxInstructions)
            requireRoomFor(static_cast<double>(m_iterations));
        readBlocks(loop["blocks"]);
    }
    m_loops.pop_back();
}

/// A lower bound: loops whose bounds are expressions count as empty.
double InstructionReader::unrolledSize(JsonValue blocks) const
{
    double size = 0;
    for (const JsonValue block : blocks.elements()) {
        for (const JsonValue instruction : block["instructions"].elements()) {
            const JsonValue axis = instruction["LoopAxis"];
            const Bounds bounds{axis["lb"].integer().value_or(std::numeric_limits<std::int64_t>::max()),
                                axis["ub"].integer().value_or(0),
                                std::max<std::int64_t>(axis["stride"].integer().value_or(1), 1)};
            size += axis.exists() ? std::min(1e18, bounds.iterations() * unrolledSize(instruction["blocks"])) : 1;
        }
    }
    return size;
}

void InstructionReader::requireRoomFor(double instructions) const
{
    if (static_cast<double>(m_builder.module().instructions.size()) + instructions
        > static_cast<double>(m_maxInstructions))
        throw Error(ErrorKind::TooLarge, {},
                    "unrolled, the function has more than the limit of " + std::to_string(m_maxInstructions)
                        + " instructions");
}

OperationId InstructionReader::operationOf(std::string_view opcode)
{
    m_operationKey = opcode;
    for (const JsonValue::Member& member : m_attributes) {
        m_operationKey.append(1, '\0').append(member.key).append(1, '\0');
        if (m_loops.empty())
            member.value.appendTo(m_operationKey);
        else
            m_operationKey += attributeText(member);
    }
    const auto [entry, isNew] = m_operations.try_emplace(m_operationKey);
    if (isNew) {
        std::vector<Attribute> attributes;
        attributes.reserve(m_attributes.size());
        for (const JsonValue::Member& member : m_attributes)
            attributes.push_back({std::string(member.key), attributeText(member)});
        entry->second = m_builder.operation(opcode, std::move(attributes));
    }
    return entry->second;
}

/// An attribute as it stands in this iteration.
std::string InstructionReader::attributeText(const JsonValue::Member& member) const
{
    if (!m_loops.empty() && member.key == "loopnest")
        return "[]";
    if (!m_loops.empty() && isIndexExpression(member.value)) {
        if (const std::optional<std::int64_t> value = evaluate(member.value, m_loops))
            return std::to_string(*value);
    }
    return member.value.text();
}

std::uint16_t InstructionReader::readOperands(std::string_view key, JsonValue list)
{
    std::uint16_t count = 0;
    for (const JsonValue operand : optionalListField(key, list)) {
        if (++count == 0)
            failField(key, list, "a list of at most 65535 operands");
        m_builder.module().operands.add(m_operands.read(operand, m_loops));
    }
    return count;
}

} // namespace pga::bir
