#include "core/lower/emit/blocking.h"

namespace pga::lowering {
namespace {

/// What a contraction may keep on chip, in sixteenths of SBUF. The rest is for working ahead, and for pieces.
constexpr std::int64_t keptShare = 10;
/// A blocking that fills that share has to be faster by one part in this many than one that keeps nothing.
constexpr std::int64_t roomCharge = 16;
/// An operand between layers that is larger than this many sixteenths of SBUF will not stay there to be read again.
constexpr std::int64_t rereadShare = 8;

/// The room that making a strip takes, in times its own size.
constexpr std::int64_t handOverFactor = 4;

/// 1, 2, 3, 4, 6, 8, 11, 16 and so on: enough counts of blocks to find a good one.
std::int64_t nextCount(std::int64_t count)
{
    return count + std::max<std::int64_t>(count / 3, 1);
}

class BlockingSearch {
public:
    BlockingSearch(const ContractionCosts& costs, const Target& target)
        : m_costs(costs)
        , m_target(target)
        , m_room(shareOfSbuf(target, keptShare).value)
    {
    }

    BlockingChoice run()
    {
        for (const bool stationaryStays : {true, false}) {
            const std::int64_t resident = (stationaryStays ? m_costs.stationary : m_costs.moving).strips;
            const std::int64_t streamed = (stationaryStays ? m_costs.moving : m_costs.stationary).strips;
            consider({stationaryStays, 1, streamed, m_costs.chunks, false});
            for (std::int64_t strips = 1; strips < std::min(2 * resident, m_room); strips = nextCount(strips)) {
                const std::int64_t block = evenPart(resident, strips);
                consider({stationaryStays, block, streamed, m_costs.chunks, true});
                considerSlabs({stationaryStays, block, streamed, m_costs.chunks, true});
            }
        }
        return m_best.value();
    }

private:
    /// With each number of chunks in a slab, the most streamed strips whose partial sums fit.
    void considerSlabs(Blocking blocking)
    {
        const std::int64_t streamed = blocking.streamedStrips;
        for (std::int64_t chunks = 1; chunks < std::min(m_costs.chunks, m_room); chunks *= 2) {
            blocking.slabChunks = evenPart(m_costs.chunks, chunks);
            blocking.streamedStrips = 0;
            const std::int64_t most =
                (m_room - bytesOf(blocking)) / (blocking.residentStrips * m_costs.groupBytes.value);
            if (most < 1)
                return;
            blocking.streamedStrips = evenPart(streamed, most);
            consider(blocking);
        }
    }

    std::int64_t bytesOf(const Blocking& blocking) const
    {
        if (!blocking.keepsResident)
            return 0;
        const Bytes resident = (blocking.stationaryStays ? m_costs.stationary : m_costs.moving).chunkBytes;
        const Bytes streamed = (blocking.stationaryStays ? m_costs.moving : m_costs.stationary).chunkBytes;
        const Bytes perChunk = resident * blocking.residentStrips + (blocking.residentStrips > 1 ? streamed : Bytes());
        const std::int64_t groups =
            blocking.slabChunks < m_costs.chunks ? blocking.residentStrips * blocking.streamedStrips : 0;
        return saturatingSum(saturatingProduct(perChunk.value, blocking.slabChunks), groups * m_costs.groupBytes.value);
    }

    /// Even the first pass goes through HBM if the `atOnce` strips that are handed over together overflow SBUF.
    void addPasses(Price& price, const ContractionCosts::Side& side, std::int64_t atOnce, std::int64_t passes) const
    {
        const std::int64_t bytes =
            saturatingProduct(saturatingProduct(side.chunkBytes.value, side.strips), m_costs.chunks);
        price.add(handedOver(side, atOnce) > m_target.sbufBytes.value ? side.pass.spilled() : side.pass);
        price.add(bytes > shareOfSbuf(m_target, rereadShare).value ? side.pass.spilled() : side.pass, passes - 1);
    }

    /// The layer before has to make whole strips before this one can finish anything. If the two are fused, those
    /// strips and the wider values that they are made from are all on chip at once.
    std::int64_t handedOver(const ContractionCosts::Side& side, std::int64_t strips) const
    {
        const std::int64_t bytes = productOf({side.chunkBytes.value, m_costs.chunks, strips, handOverFactor});
        return side.isBetweenLayers ? std::min(bytes, 4 * m_room) : 0;
    }

    void consider(const Blocking& blocking)
    {
        const std::int64_t bytes = bytesOf(blocking);
        if (bytes > m_room)
            return;
        const ContractionCosts::Side& resident = blocking.stationaryStays ? m_costs.stationary : m_costs.moving;
        const ContractionCosts::Side& streamed = blocking.stationaryStays ? m_costs.moving : m_costs.stationary;
        Price price = m_costs.work;
        addPasses(price, resident, blocking.residentStrips,
                  blocking.keepsResident ? ceilDiv(streamed.strips, blocking.streamedStrips) : streamed.strips);
        addPasses(price, streamed, 1, ceilDiv(resident.strips, blocking.residentStrips));
        const std::int64_t slabs = ceilDiv(m_costs.chunks, blocking.slabChunks);
        price.add(m_costs.carry, slabs > 1 ? slabs : 0);

        const std::int64_t steps =
            productOf({m_costs.batches, resident.strips, streamed.strips, std::max(m_costs.chunks, m_costs.tiles)});
        const Cycles time = price.time(steps);
        const std::int64_t taken =
            bytes + std::min(handedOver(resident, blocking.residentStrips) + handedOver(streamed, 1), 4 * m_room);
        const Cycles charged = time + Cycles(scaled(time.value, taken, std::max<std::int64_t>(m_room, 1) * roomCharge));
        if (!m_best || charged < m_best->estimate.time)
            m_best = {blocking, {price, steps, charged}};
    }

    const ContractionCosts& m_costs;
    const Target& m_target;
    std::int64_t m_room;
    std::optional<BlockingChoice> m_best;
};

} // namespace

BlockingChoice chooseBlocking(const ContractionCosts& costs, const Target& target)
{
    return BlockingSearch(costs, target).run();
}

} // namespace pga::lowering
