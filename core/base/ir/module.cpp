#include "core/base/ir/module.h"

#include "core/base/support/enum_names.h"

#include <algorithm>

namespace pga {

std::string_view nameOf(Memory memory)
{
    return enumNames<Memory>("HBM", "SBUF", "PSUM")[memory];
}

TextId TextPool::add(std::string_view text)
{
    if (text.empty())
        return {};
    m_characters += text;
    m_starts.push_back(m_characters.size());
    return TextId(m_starts.size() - 2);
}

std::string_view TextPool::operator[](TextId id) const
{
    if (!id.valid())
        return {};
    return {m_characters.data() + m_starts[id.value], m_characters.data() + m_starts[id.value + 1]};
}

std::string Module::nameOf(TensorId id) const
{
    const Tensor& tensor = tensors[id];
    std::string name(tables->texts[tensor.name]);
    return tensor.piece == Tensor::whole ? name : name + "_VN_" + std::to_string(tensor.piece);
}

std::string Module::nameOf(InstructionId id) const
{
    const TextId name = instructions[id].name;
    return name.valid() ? std::string(tables->texts[name]) : "I-" + std::to_string(id.value);
}

std::string_view Module::nameOf(ModelOperatorId id) const
{
    return id.valid() ? tables->modelOperators[id].name : std::string_view();
}

void dropUnusedTensors(Module& module)
{
    IdVector<TensorId, TensorId> newIds(module.tensors.size());
    for (const Operand& operand : module.operands) {
        if (operand.isAccess())
            newIds[operand.tensor] = newIds[module.storageOf(operand.tensor)] = operand.tensor;
    }
    IdVector<TensorId, Tensor> kept;
    for (const TensorId id : newIds.ids()) {
        if (newIds[id].valid() || module.tensors[id].kind != TensorKind::Internal) {
            newIds[id] = kept.add(module.tensors[id]);
            kept[newIds[id]].origin = newIds[id];
        }
    }
    for (Tensor& tensor : kept)
        tensor.aliasOf = tensor.aliasOf.valid() ? newIds[tensor.aliasOf] : TensorId();
    for (Operand& operand : module.operands)
        operand.tensor = operand.isAccess() ? newIds[operand.tensor] : TensorId();
    module.tensors = std::move(kept);
}

std::int64_t elementsMovedBy(const Module& module, const Instruction& instruction, const Operand& access)
{
    std::int64_t elements = module.patternOf(access).elements();
    if (module.operationOf(instruction).opClass == OpClass::Dma && isIndirect(module, instruction)
        && instruction.inputCount > 0 && instruction.outputCount > 0) {
        for (const Operand& side : {module.inputsOf(instruction)[0], module.outputsOf(instruction)[0]}) {
            if (side.isAccess())
                elements = std::min(elements, module.patternOf(side).elements());
        }
    }
    return elements;
}

} // namespace pga
