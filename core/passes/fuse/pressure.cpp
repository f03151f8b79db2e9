// A tensor's reuse distance is the size of all that is alive and was used since its own last use, itself included. If
// that is D in an SBUF of C, and D is the larger, then an allocator that knows the future keeps a share C / D of such
// data and spills the rest. So a loop over 200 KB of weights in 150 KB reloads a quarter of them each time round.

#include "core/passes/fuse/pressure.h"

#include "core/machine/target/variation.h"

namespace pga {
namespace {

/// Shares are in parts of this.
constexpr std::int64_t wholeShare = 1024;
/// A full SBUF leaves no room to overlap. An instruction then counts as if it spilled this many bytes a partition.
constexpr std::int64_t chargeWhenFull = 128;

/// The bytes of live tensors, by when each was last touched. Each level sums up groups of the one below.
class Recency {
public:
    explicit Recency(std::size_t touches)
    {
        for (std::size_t level = 0; level < m_levels.size(); ++level)
            m_levels[level].resize((touches >> (groupBits * level)) + 1);
    }

    void add(std::size_t touch, std::int64_t bytes)
    {
        for (std::size_t level = 0; level < m_levels.size(); ++level)
            m_levels[level][touch >> (groupBits * level)] += bytes;
    }

    /// Of the touches from `first` to `latest`, both included.
    std::int64_t between(std::size_t first, std::size_t latest) const
    {
        std::int64_t bytes = m_levels[0][first];
        for (std::size_t level = 0; first < latest; ++level, first >>= groupBits, latest >>= groupBits) {
            const std::size_t last = level + 1 == m_levels.size() ? latest : std::min(first | groupMask, latest);
            for (std::size_t index = first + 1; index <= last; ++index)
                bytes += m_levels[level][index];
            if (last == latest)
                break;
        }
        return bytes;
    }

private:
    static constexpr std::size_t groupBits = 4;
    static constexpr std::size_t groupMask = (1U << groupBits) - 1;

    std::array<std::vector<std::int64_t>, 5> m_levels;
};

} // namespace

PressureGauge::PressureGauge(const Module& module, std::span<const InstructionId> order, const Target& target)
    : m_states(module.tensors.size())
    // The rest is left for work to run ahead, and for gaps between tensors.
    , m_sbufCapacity(Variation(target).plannedSbuf().value * 80 / 100)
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

/// Calls touch(state) for each access, release(state) after a tensor's last, and finish() after each instruction's
/// accesses. What the window takes over from before is touched first.
template <typename Touch, typename Release, typename Finish>
void PressureGauge::walk(std::span<const InstructionId> window, std::size_t begin, const Touch& touch,
                         const Release& release, const Finish& finish)
{
    m_touched.clear();
    for (const InstructionId id : window) {
        for (const TensorId tensor : m_onChipOperands[id]) {
            if (m_states[tensor].accessesLeft++ == 0)
                m_touched.push_back(tensor);
        }
    }
    for (std::size_t index = m_touched.size(); index-- > 0;) {
        State& state = m_states[m_touched[index]];
        state.lastTouch = 0;
        state.savedShare = state.isLoaded ? wholeShare : 0;
        if (state.firstPosition < begin)
            touch(state);
    }
    for (const InstructionId id : window) {
        for (const TensorId tensor : m_onChipOperands[id])
            touch(m_states[tensor]);
        finish();
        for (const TensorId tensor : m_onChipOperands[id]) {
            State& state = m_states[tensor];
            if (--state.accessesLeft == 0 && state.lastPosition < begin + window.size())
                release(state);
        }
    }
}

Pressure PressureGauge::measure(std::span<const InstructionId> window, std::size_t begin)
{
    Pressure pressure;
    std::int64_t sbuf = 0;
    std::int64_t psum = 0;
    bool overflows = false;
    const auto touch = [&](State& state) {
        (state.isPsum ? psum : sbuf) += std::exchange(state.lastTouch, 1) == 0 ? state.size : 0;
    };
    const auto release = [&](const State& state) { (state.isPsum ? psum : sbuf) -= state.size; };
    walk(window, begin, touch, release, [&] {
        pressure.missingPsumBanks = std::max(pressure.missingPsumBanks, psum - m_psumBanks);
        overflows = overflows || sbuf > m_sbufCapacity;
        const std::int64_t full = std::min(sbuf, m_sbufCapacity) * wholeShare / m_sbufCapacity;
        pressure.sbuf += full * full * chargeWhenFull / wholeShare;
    });
    pressure.sbuf += overflows ? spillTrafficOf(window, begin) : 0;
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

std::int64_t PressureGauge::spillTrafficOf(std::span<const InstructionId> window, std::size_t begin)
{
    std::size_t touches = m_touched.size();
    for (const InstructionId id : window)
        touches += m_onChipOperands[id].size();
    Recency recency(touches);
    std::uint32_t now = 0;
    std::int64_t touched = 0;
    std::int64_t traffic = 0;
    const auto release = [&](const State& state) { recency.add(state.lastTouch, -state.size); };
    const auto touch = [&](State& state) {
        if (state.isPsum)
            return;
        if (state.lastTouch != 0) {
            // All that was touched since, dead or alive, is a quick upper bound.
            if (touched - state.touchedBefore > m_sbufCapacity)
                traffic += trafficOfReuse(state, recency.between(state.lastTouch, now));
            release(state);
        }
        state.lastTouch = ++now;
        state.touchedBefore = std::exchange(touched, touched + state.size);
        recency.add(now, state.size);
    };
    walk(window, begin, touch, release, [] { });
    return traffic;
}

} // namespace pga
