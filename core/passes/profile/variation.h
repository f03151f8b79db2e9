#pragma once

#include "core/base/support/fingerprint.h"
#include "core/passes/profile/task_graph.h"

namespace pga {

/// What Target::scheduleSeed changes. Each draw is SplitMix64 of the seed and the transfer's place in the program, so
/// it depends on neither the standard library nor the order of the draws.
class Variation {
public:
    explicit Variation(const Target& target)
        : m_seed(target.scheduleSeed)
    {
    }

    /// The latency from a trigger to its transfer varies evenly, by up to a quarter either way.
    Cycles latencyOf(const Task& task, const LaneCost& cost) const
    {
        if (m_seed == 0 || cost.lane != Lane::DmaTrigger)
            return cost.latency;
        const std::int64_t spread = cost.latency.value / 4;
        return cost.latency + Cycles(draw(task, Purpose::Latency, 2 * spread + 1) - spread);
    }

    /// Where several tasks are ready, the lowest rank goes first. A transfer may fall back by up to 15 instructions.
    std::uint32_t rankOf(const Task& task, Lane lane) const
    {
        const bool varies = m_seed != 0 && lane >= Lane::DmaTrigger;
        return task.instruction.value + (varies ? static_cast<std::uint32_t>(draw(task, Purpose::Rank, 16)) : 0);
    }

private:
    enum class Purpose : std::uint8_t { Latency, Rank };

    std::int64_t draw(const Task& task, Purpose purpose, std::int64_t choices) const
    {
        const std::uint64_t key = std::uint64_t{task.instruction.value} << 8U
            | static_cast<std::uint64_t>(task.kind) << 4U | static_cast<std::uint64_t>(purpose);
        return static_cast<std::int64_t>(mixInto(mixInto(0, m_seed), key) % static_cast<std::uint64_t>(choices));
    }

    std::uint64_t m_seed;
};

} // namespace pga
