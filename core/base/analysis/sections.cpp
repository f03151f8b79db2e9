#include "core/base/analysis/sections.h"

#include "core/base/analysis/accesses.h"
#include "core/base/support/error.h"

#include <tuple>

namespace pga {

Sections::Sections(const Module& module)
    : m_module(module)
{
    if (std::ranges::any_of(module.tables->operations, &Operation::endsSection)) {
        for (std::size_t end = 1; end < module.instructions.size(); ++end) {
            if (module.operationOf(module.instructions[InstructionId(end - 1)]).endsSection)
                m_ends.add(InstructionId(end));
        }
    }
    m_ends.add(module.instructions.nextId());
    m_sharedBytes.resize(count());
    if (count() > 1)
        findSpans();
}

void Sections::findSpans()
{
    m_spans.resize(m_module.tensors.size());
    for (const SectionId section : ids()) {
        for (const InstructionId id : idRange<InstructionId>(firstOf(section).value, endOf(section).value)) {
            for (const Operand& operand : m_module.operandsOf(m_module.instructions[id])) {
                if (!operand.isAccess())
                    continue;
                Span& span = m_spans[m_module.storageOf(operand.tensor)];
                span = {std::min(span.first, section), section};
            }
        }
    }

    IdVector<TensorId, bool> isExternal(m_module.tensors.size());
    for (const TensorId id : m_module.tensors.ids()) {
        if (m_module.tensors[id].kind != TensorKind::Internal)
            isExternal[m_module.storageOf(id)] = true;
    }
    for (const TensorId id : m_module.tensors.ids()) {
        const auto [first, last] = m_spans[id];
        if (first == last)
            continue;
        if (m_module.tensors[id].onChip()) {
            throw Error(ErrorKind::Invalid, "tensor " + m_module.nameOf(id),
                        "it is on chip, and is used on both sides of " + m_module.nameOf(barrierWithin(id))
                            + ", which ends a section");
        }
        for (const SectionId section : idRange<SectionId>(first.value, last.value + 1)) {
            constexpr Bytes mostCounted{std::int64_t{1} << 59};
            const Bytes bytes = isExternal[id] ? Bytes() : m_module.tensors[id].bytes();
            m_sharedBytes[section] = std::min(m_sharedBytes[section] + bytes, mostCounted);
        }
    }
}

InstructionId Sections::barrierWithin(TensorId storage) const
{
    if (m_spans.empty() || m_spans[storage].first == m_spans[storage].last)
        return {};
    return InstructionId(m_ends[m_spans[storage].first].value - 1);
}

bool Sections::isOwn(TensorId id) const
{
    const TensorId storage = m_module.storageOf(id);
    return m_module.tensors[id].kind == TensorKind::Internal && m_module.tensors[storage].kind == TensorKind::Internal
        && m_spans[storage].first == m_spans[storage].last;
}

CutOut Sections::cutOut(SectionId id) const
{
    CutOut result{.module = {.tables = m_module.tables, .patterns = m_module.patterns}};
    Module& module = result.module;
    const auto instructions = std::span(m_module.instructions).first(endOf(id).value).subspan(firstOf(id).value);
    module.instructions.reserve(instructions.size());
    module.operands.reserve(std::accumulate(instructions.begin(), instructions.end(), std::size_t{0},
                                            [](std::size_t sum, const auto& one) { return sum + one.operandCount(); }));
    for (const Instruction& instruction : instructions) {
        module.instructions[module.instructions.add(instruction)].firstOperand = module.operands.nextId();
        for (const Operand& operand : m_module.operandsOf(instruction))
            module.operands.add(operand);
    }

    // Its own tensors keep their order, which fusion goes by. The others stand as they are first used, since a
    // layer's weights may be declared anywhere.
    IdVector<TensorId, TensorId> newIds(m_module.tensors.size());
    const auto take = [&](TensorId tensor) {
        if (!newIds[tensor].valid())
            newIds[tensor] = result.wholeTensors.add(tensor);
    };
    for (const TensorId tensor : newIds.ids()) {
        if (m_spans[tensor].first == id && isOwn(tensor))
            take(tensor);
    }
    for (Operand& operand : module.operands) {
        if (operand.isAccess()) {
            take(operand.tensor);
            operand.tensor = newIds[operand.tensor];
        }
    }
    for (const TensorId tensor : result.wholeTensors.ids())
        take(m_module.storageOf(result.wholeTensors[tensor]));

    module.tensors.reserve(result.wholeTensors.size());
    for (const TensorId whole : result.wholeTensors) {
        Tensor& tensor = module.tensors[module.tensors.add(m_module.tensors[whole])];
        tensor.aliasOf = tensor.aliasOf.valid() ? newIds[tensor.aliasOf] : TensorId();
        tensor.kind = isOwn(whole) ? TensorKind::Internal : TensorKind::Input;
    }
    for (const Instruction& instruction : module.instructions) {
        for (const Operand& output : module.outputsOf(instruction)) {
            if (output.isAccess() && module.tensors[output.tensor].kind == TensorKind::Input)
                module.tensors[output.tensor].kind = TensorKind::Output;
        }
    }
    return result;
}

bool areAlike(const Module& first, const Module& second)
{
    const auto shapeOfTensor = [](const Tensor& tensor) {
        return std::tuple(tensor.aliasOf, tensor.birType.valid(), tensor.memory, tensor.kind, tensor.dtype, tensor.rows,
                          tensor.rowBytes);
    };
    const auto shapeOfOperand = [](const Operand& operand) {
        return std::tuple(operand.tensor, operand.pattern, operand.offset, operand.dtype, operand.isDynamic);
    };
    const auto shapeOfInstruction = [&](const Instruction& instruction) {
        return std::tuple(instruction.operation, instruction.inputCount, instruction.indexCount,
                          instruction.outputCount, instruction.engine, isApproximated(first, instruction));
    };
    return first.operands.size() == second.operands.size()
        && std::ranges::equal(first.tensors, second.tensors, {}, shapeOfTensor, shapeOfTensor)
        && std::ranges::equal(first.operands, second.operands, {}, shapeOfOperand, shapeOfOperand)
        && std::ranges::equal(first.instructions, second.instructions, {}, shapeOfInstruction, shapeOfInstruction);
}

} // namespace pga
