// A tensor's reuse distance is the size of all that is alive and was used since its own last use, itself included. If
// that is D in an SBUF of C, and D is the larger, then an allocator that knows the future keeps a share C / D of such
// data and spills the rest. So a loop over 200 KB of weights in 150 KB reloads a quarter of them each time round.

#include "core/passes/fuse/pressure.h"

#include "core/machine/target/variation.h"

#include <ranges>

namespace pga {
namespace {

/// Shares are in parts of this.
constexpr std::int64_t wholeShare = 1024;
/// A full SBUF leaves no room to overlap. An instruction then counts as if it spilled this many bytes a partition.
constexpr std::int64_t chargeWhenFull = 128;

} // namespace

PressureGauge::PressureGauge(const Module& module, std::span<const InstructionId> order, const Target& target)
    : m_states(module.tensors.size())
    // The rest is left for work to run ahead, and for gaps between tensors.
    , m_sbufCapacity(Variation(target).plannedSbuf().value * 80 / 100)
    , m_psumBanks(target.psumBanks)
    , m_distances(m_sbufCapacity)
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

void PressureGauge::countAccesses(std::span<const InstructionId> window, std::size_t begin)
{
    m_takenOver.clear();
    for (const InstructionId id : window) {
        for (const TensorId tensor : m_onChipOperands[id]) {
            State& state = m_states[tensor];
            if (state.accessesLeft++ != 0)
                continue;
            state.lastTouch = {};
            state.savedShare = state.isLoaded ? wholeShare : 0;
            if (state.firstPosition < begin)
                m_takenOver.push_back(tensor);
        }
    }
}

Pressure PressureGauge::measure(std::span<const InstructionId> window, std::size_t begin)
{
    Pressure pressure;
    std::int64_t sbuf = 0;
    std::int64_t psum = 0;
    const auto touch = [&](State& state) {
        if (state.isPsum) {
            psum += std::exchange(state.lastTouch, ReuseDistances::TouchId(0)).valid() ? 0 : state.size;
            return;
        }
        if (state.lastTouch.valid()) {
            pressure.sbuf += trafficOfReuse(state, m_distances.distanceOf(state.lastTouch));
            m_distances.forget(state.lastTouch, state.size);
        } else {
            sbuf += state.size;
        }
        state.lastTouch = m_distances.touch(state.size);
    };
    const auto release = [&](const State& state) {
        (state.isPsum ? psum : sbuf) -= state.size;
        if (!state.isPsum)
            m_distances.forget(state.lastTouch, state.size);
    };

    countAccesses(window, begin);
    m_distances.clear();
    for (const TensorId tensor : std::views::reverse(m_takenOver))
        touch(m_states[tensor]);
    for (const InstructionId id : window) {
        const std::span<const TensorId> tensors = m_onChipOperands[id];
        for (const TensorId tensor : tensors)
            touch(m_states[tensor]);
        pressure.missingPsumBanks = std::max(pressure.missingPsumBanks, psum - m_psumBanks);
        const std::int64_t full = sbuf >= m_sbufCapacity ? wholeShare : sbuf * wholeShare / m_sbufCapacity;
        pressure.sbuf += full * full * chargeWhenFull / wholeShare;
        for (const TensorId tensor : tensors) {
            State& state = m_states[tensor];
            if (--state.accessesLeft == 0 && state.lastPosition < begin + window.size())
                release(state);
        }
    }
    return pressure;
}

std::int64_t PressureGauge::trafficOfReuse(State& state, std::int64_t distance) const
{
    if (distance <= m_sbufCapacity)
        return 0;
    const auto spilled = static_cast<std::int32_t>(wholeShare - m_sbufCapacity * wholeShare / distance);
    const std::int32_t newlySaved = std::max(spilled - state.savedShare, 0);
    state.savedShare += newlySaved;
    return state.size * (spilled + newlySaved);
}

} // namespace pga
