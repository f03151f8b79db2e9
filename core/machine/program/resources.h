#pragma once

#include "core/machine/cost/cost_model.h"

#include <array>
#include <utility>

namespace pga {

/// The engines, ports and DMA engines of a core as time goes by: until when each is taken, and by which `User`.
template <typename User>
class Resources {
public:
    struct Hold {
        Cycles until;
        User user;
    };

    const Hold& engine(Lane lane) const { return m_engines[indexOf(lane)]; }

    /// Of the engine and the ports that some work needs, the one that is free last.
    const Hold& bottleneckOf(const LaneCost& cost) const
    {
        const Hold* latest = &engine(cost.lane);
        if (cost.usesSbufPort)
            latest = later(latest, m_sbufPort);
        return *(cost.usesPsumPort ? later(latest, m_psumPort) : latest);
    }

    /// The same for a transfer on these DMA engines.
    const Hold& bottleneckOf(const LaneCost& cost, Interval dmaEngines) const
    {
        const Hold* latest = later(&m_allDmaEngines, m_nextTransfer);
        if (cost.partitions == partitionCount)
            return *later(latest, engine(Lane::Dma));
        for (std::int64_t index = dmaEngines.begin; index < dmaEngines.end; ++index)
            latest = later(latest, m_dmaEngines[static_cast<std::size_t>(index)]);
        return *latest;
    }

    void take(const LaneCost& cost, Hold hold)
    {
        m_engines[indexOf(cost.lane)] = hold;
        if (cost.usesSbufPort)
            m_sbufPort = hold;
        if (cost.usesPsumPort)
            m_psumPort = hold;
    }

    /// Transfers keep `spacing` apart on whichever DMA engines, but only on average over two: a long one can move its
    /// data while a short one before it still signals.
    void take(const LaneCost& cost, Interval dmaEngines, Hold hold, Cycles spacing)
    {
        m_engines[indexOf(Lane::Dma)] = *later(&engine(Lane::Dma), hold);
        if (spacing > Cycles())
            m_nextTransfer = {std::exchange(m_secondNextTransfer, hold.until - cost.busy + spacing * 2), hold.user};
        if (cost.partitions == partitionCount)
            m_allDmaEngines = hold;
        else
            std::fill(m_dmaEngines.begin() + dmaEngines.begin, m_dmaEngines.begin() + dmaEngines.end, hold);
    }

private:
    static const Hold* later(const Hold* first, const Hold& second)
    {
        return second.until > first->until ? &second : first;
    }

    std::array<Hold, laneCount> m_engines; // For Lane::Dma, the transfer that ends last.
    Hold m_allDmaEngines; // As the last transfer on all partitions left them.
    std::array<Hold, partitionCount> m_dmaEngines; // As narrower ones did.
    Hold m_nextTransfer;
    Cycles m_secondNextTransfer;
    Hold m_sbufPort;
    Hold m_psumPort;
};

} // namespace pga
