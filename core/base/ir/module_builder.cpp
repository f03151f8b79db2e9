#include "core/base/ir/module_builder.h"

#include "core/base/support/enum_names.h"
#include "core/base/support/error.h"

namespace pga {

ModuleBuilder::ModuleBuilder()
    : m_tables(std::make_shared<ModuleTables>())
{
    m_module.tables = m_tables;
    // In the order of ModuleTables::engineCopy and dmaCopy.
    operation("GenericCopy");
    operation("DMACopy");
}

ModelOperatorId ModuleBuilder::beginModelOperator(ModelOperator modelOperator)
{
    m_modelOperator = m_tables->modelOperators.add(std::move(modelOperator));
    return m_modelOperator;
}

TensorId ModuleBuilder::addTensor(const TensorSpec& spec)
{
    constexpr auto prefixes = enumNames<Memory>("hbm_i", "sb_i", "psum_i");
    const TensorId id = m_module.tensors.nextId();
    const TextId name = spec.name.empty()
        ? m_tables->texts.add(std::string(prefixes[spec.memory]) + std::to_string(id.value))
        : m_tables->texts.add(spec.name);
    return m_module.tensors.add({
        .name = name,
        .origin = id,
        .aliasOf = spec.aliasOf.valid() ? m_module.storageOf(spec.aliasOf) : TensorId(),
        .modelOperator = m_modelOperator,
        .memory = spec.memory,
        .kind = spec.kind,
        .dtype = spec.dtype,
        .rows = spec.rows,
        .rowBytes = Bytes(spec.columns * sizeOf(spec.dtype)),
    });
}

OperationId ModuleBuilder::operation(std::string_view opcode, std::vector<Attribute> attributes)
{
    std::string key(opcode);
    for (const Attribute& attribute : attributes)
        key.append(1, '\0').append(attribute.key).append(1, '\0').append(attribute.json);
    const auto [entry, isNew] = m_operations.try_emplace(std::move(key));
    if (isNew)
        entry->second = m_tables->operations.add(Operation(std::string(opcode), std::move(attributes)));
    return entry->second;
}

Operand ModuleBuilder::access(TensorId tensor, std::int64_t offset, const Pattern& pattern)
{
    return {.tensor = tensor,
            .pattern = m_module.patterns.intern(pattern),
            .offset = offset,
            .dtype = m_module.tensors[tensor].dtype};
}

Operand ModuleBuilder::block(TensorId tensor, std::int64_t firstRow, std::int64_t rows, std::int64_t firstColumn,
                             std::int64_t columns)
{
    const Tensor& home = m_module.tensors[tensor];
    const std::int64_t pitch = home.rowBytes.value / sizeOf(home.dtype);
    return access(tensor, firstRow * pitch + firstColumn, {{pitch, rows}, {1, columns}});
}

Operand ModuleBuilder::whole(TensorId tensor)
{
    const Tensor& home = m_module.tensors[tensor];
    return block(tensor, 0, home.rows, 0, home.rowBytes.value / sizeOf(home.dtype));
}

Operand ModuleBuilder::immediate(double value)
{
    return {.keptKeys =
                internText(R"("kind":"imm_value","dtype":"float32","value":)" + Attribute::number({}, value).json)};
}

InstructionId ModuleBuilder::add(OperationId operation, std::span<const Operand> inputs,
                                 std::span<const Operand> outputs, Engine engine, std::string_view name)
{
    constexpr std::size_t maxOperands = std::numeric_limits<std::uint16_t>::max();
    if (inputs.size() > maxOperands || outputs.size() > maxOperands)
        throw Error(ErrorKind::TooLarge, {}, "an instruction has more than 65535 inputs or outputs");
    const OperandId first = m_module.operands.nextId();
    for (const Operand& operand : inputs)
        m_module.operands.add(operand);
    for (const Operand& operand : outputs)
        m_module.operands.add(operand);
    return m_module.instructions.add({
        .operation = operation,
        .firstOperand = first,
        .name = name.empty() ? m_tables->texts.add("I-" + std::to_string(m_module.instructions.size()))
                             : m_tables->texts.add(name),
        .modelOperator = m_modelOperator,
        .inputCount = static_cast<std::uint16_t>(inputs.size()),
        .outputCount = static_cast<std::uint16_t>(outputs.size()),
        .engine = engine,
    });
}

InstructionId ModuleBuilder::add(OperationId operation, std::initializer_list<Operand> inputs,
                                 std::initializer_list<Operand> outputs, Engine engine)
{
    return add(operation, std::span(inputs), std::span(outputs), engine);
}

TextId ModuleBuilder::internText(const std::string& text)
{
    if (text.empty())
        return {};
    const auto [entry, isNew] = m_texts.try_emplace(text);
    if (isNew)
        entry->second = m_tables->texts.add(text);
    return entry->second;
}

} // namespace pga
