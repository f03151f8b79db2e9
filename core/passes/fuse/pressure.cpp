#include "core/passes/fuse/pressure.h"

namespace pga {

PressureGauge::PressureGauge(const Module& module, std::span<const InstructionId> order, const Target& target)
    : m_states(module.tensors.size() + 1)
    , m_head(module.tensors.size())
    // An eighth is left for loads to run ahead, and for gaps between tensors.
    , m_sbufCapacity(target.sbufBytes.value * 7 / 8)
    , m_psumBanks(target.psumBanks)
{
    for (const TensorId id : module.tensors.ids()) {
        const std::int64_t bytes = module.tensors[id].bytesPerPartition().value;
        const bool isPsum = module.tensors[id].memory == Memory::Psum;
        m_states[id] = {
            .size = isPsum ? ceilDiv(bytes, target.psumBankBytes.value) : bytes, .isPsum = isPsum, .isLoaded = true};
    }
    m_onChipOperands.reserve(module.instructions.size(), module.operands.size());
    for (const Instruction& instruction : module.instructions) {
        bool readsHbm = false;
        for (const OperandId id : instruction.operandIds()) {
            const TensorId tensor = module.operands[id].tensor;
            if (!tensor.valid())
                continue;
            if (module.tensors[tensor].onChip())
                m_onChipOperands.append(tensor);
            else
                readsHbm = true;
            if (id >= instruction.firstOutput() && !readsHbm)
                m_states[tensor].isLoaded = false;
        }
        m_onChipOperands.closeList();
    }
    for (std::uint32_t position = 0; position < order.size(); ++position) {
        for (const TensorId tensor : m_onChipOperands[order[position]]) {
            m_states[tensor].firstPosition = std::min(m_states[tensor].firstPosition, position);
            m_states[tensor].lastPosition = position;
        }
    }
}

Pressure PressureGauge::measure(std::span<const InstructionId> window, std::size_t begin)
{
    enter(window, begin);
    for (const InstructionId id : window) {
        for (const TensorId tensor : m_onChipOperands[id])
            touch(tensor);
        for (const TensorId tensor : m_onChipOperands[id]) {
            State& state = m_states[tensor];
            if (--state.accessesLeft == 0 && state.lastPosition < begin + window.size())
                release(tensor);
        }
    }
    return m_pressure;
}

/// Counts the window's accesses, and starts with what it takes over from before on chip.
void PressureGauge::enter(std::span<const InstructionId> window, std::size_t begin)
{
    m_pressure = {};
    m_sbufInUse = m_psumInUse = 0;
    m_states[m_head].older = m_states[m_head].newer = m_head;
    m_touched.clear();
    for (const InstructionId id : window) {
        for (const TensorId tensor : m_onChipOperands[id]) {
            if (m_states[tensor].accessesLeft++ == 0)
                m_touched.push_back(tensor);
        }
    }
    for (std::size_t index = m_touched.size(); index-- > 0;) {
        State& state = m_states[m_touched[index]];
        state.older = state.newer = {};
        state.exists = false;
        state.isSaved = state.isLoaded;
        if (state.firstPosition < begin)
            touch(m_touched[index]);
    }
}

void PressureGauge::touch(TensorId id)
{
    State& state = m_states[id];
    const bool existed = std::exchange(state.exists, true);
    if (state.isPsum) {
        m_psumInUse += existed ? 0 : state.size;
        m_pressure.missingPsumBanks = std::max(m_pressure.missingPsumBanks, m_psumInUse - m_psumBanks);
        return;
    }
    if (state.older.valid())
        unlink(id);
    else if (existed)
        m_pressure.spillTraffic += Bytes(state.size);
    state.older = m_states[m_head].older;
    state.newer = m_head;
    m_states[state.older].newer = m_states[m_head].older = id;
    m_sbufInUse += state.size;

    while (m_sbufInUse > m_sbufCapacity && m_states[m_head].newer != id) {
        const TensorId victim = m_states[m_head].newer;
        if (!m_states[victim].isSaved)
            m_pressure.spillTraffic += Bytes(m_states[victim].size);
        m_states[victim].isSaved = true;
        unlink(victim);
    }
}

void PressureGauge::release(TensorId id)
{
    if (m_states[id].isPsum)
        m_psumInUse -= m_states[id].size;
    else if (m_states[id].older.valid())
        unlink(id);
}

void PressureGauge::unlink(TensorId id)
{
    State& state = m_states[id];
    m_states[state.older].newer = state.newer;
    m_states[state.newer].older = state.older;
    state.older = state.newer = {};
    m_sbufInUse -= state.size;
}

} // namespace pga
