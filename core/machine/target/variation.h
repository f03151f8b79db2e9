#pragma once

#include "core/base/support/fingerprint.h"
#include "core/machine/target/target.h"

namespace pga {

/// What Target::scheduleSeed changes: the things that should not decide between two cells. Each draw is SplitMix64 of
/// the seed and a key, so it depends on neither the standard library nor the order of the draws.
class Variation {
public:
    static constexpr std::uint32_t longestDelay = 15;

    explicit Variation(const Target& target)
        : m_seed(target.scheduleSeed)
        , m_sbuf(target.sbufBytes)
    {
    }

    /// What fusion and the scheduler plan with: up to a thirty-second less than there is.
    Bytes plannedSbuf() const { return m_sbuf - Bytes(draw(Purpose::Capacity, 0, m_sbuf.value / 32 + 1)); }

    /// By how many places an instruction falls back in the program, before it is scheduled.
    std::uint32_t delayOf(std::uint32_t instruction) const
    {
        return static_cast<std::uint32_t>(draw(Purpose::Order, instruction, longestDelay + 1));
    }

    /// The latency from a trigger to its transfer varies evenly, by up to a quarter either way.
    Cycles triggerLatencyOf(std::uint32_t trigger, Cycles usual) const
    {
        const std::int64_t spread = m_seed == 0 ? 0 : usual.value / 4;
        return usual + Cycles(draw(Purpose::Latency, trigger, 2 * spread + 1) - spread);
    }

private:
    enum class Purpose : std::uint8_t { Latency, Order, Capacity };

    std::int64_t draw(Purpose purpose, std::uint64_t key, std::int64_t choices) const
    {
        if (m_seed == 0)
            return 0;
        const std::uint64_t bits = mixInto(mixInto(0, m_seed), key << 8U | static_cast<std::uint64_t>(purpose));
        return static_cast<std::int64_t>(bits % static_cast<std::uint64_t>(choices));
    }

    std::uint64_t m_seed;
    Bytes m_sbuf;
};

} // namespace pga
