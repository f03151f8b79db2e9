#include "core/base/analysis/alike_tensors.h"

#include "core/base/support/fingerprint.h"

namespace pga {

AlikeTensors::AlikeTensors(const Module& module, const Accesses& accesses)
    : m_module(module)
    , m_accesses(accesses)
{
}

AlikeTensors::Trait AlikeTensors::traitOf(OperandId access) const
{
    const Operand& operand = m_module.operands[access];
    const Instruction& instruction = m_module.instructions[m_accesses.instructionOf(access)];
    Trait trait{operand.offset, operand.pattern, operand.dtype, operand.isDynamic};
    trait.isSparse = isIndirect(m_module, instruction)
        && elementsMovedBy(m_module, instruction, operand) < m_module.patternOf(operand).elements();
    if (m_accesses.isWrite(access))
        trait.effect = readsItsOutput(m_module, instruction) ? Trait::Effect::Updates : Trait::Effect::Writes;
    return trait;
}

TensorId AlikeTensors::firstLike(TensorId tensor, Bytes pitch)
{
    const std::span<const OperandId> accesses = m_accesses.of(tensor);
    m_traits.resize(accesses.size());
    auto hash = static_cast<std::uint64_t>(pitch.value);
    for (std::size_t rank = 0; rank < accesses.size(); ++rank) {
        // What may be anywhere in an alias depends on the alias's size.
        if (m_module.operands[accesses[rank]].tensor != tensor)
            return tensor;
        const Trait& trait = m_traits[rank] = traitOf(accesses[rank]);
        hash = quickMixInto(hash,
                            static_cast<std::uint64_t>(trait.offset) << 24U ^ trait.pattern.value << 2U
                                ^ static_cast<std::uint64_t>(trait.effect));
    }
    const Bytes bytes = m_module.tensors[tensor].bytes();
    const auto [entry, isNew] = m_examples.try_emplace(mixInto(hash, static_cast<std::uint64_t>(bytes.value)));
    Example& example = entry->second;
    if (isNew)
        example = {tensor, pitch, m_traits};
    const bool isAlike =
        example.pitch == pitch && m_module.tensors[example.tensor].bytes() == bytes && example.traits == m_traits;
    return isAlike ? example.tensor : tensor;
}

} // namespace pga
