#include "core/lower/parts/pricing.h"

#include "core/lower/parts/graph_io.h"
#include "core/lower/tile/lower.h"
#include "core/machine/cost/peak_rates.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace pga::parting {

void PiecePrice::add(const PiecePrice& other, std::int64_t times)
{
    instructions += other.instructions * static_cast<double>(times);
    time += other.time * static_cast<double>(times);
    baselineTime += other.baselineTime * static_cast<double>(times);
    overhead += other.overhead * static_cast<double>(times);
    crowding += other.crowding * static_cast<double>(times);
}

double PiecePrice::errorAgainst(const PiecePrice& whole) const
{
    return std::max((std::abs(time - whole.time) + overhead) / std::max(whole.time, 1.0),
                    std::abs(baselineTime - whole.baselineTime) / std::max(whole.baselineTime, 1.0));
}

double PiecePrice::doubtAgainst(const PiecePrice& whole) const
{
    // What spills moves in small pieces, and often more than once.
    return 2 * std::abs(crowding - whole.crowding) / std::max(whole.time, 1.0);
}

Pricer::Pricer(const Graph& model, const Target& target, std::stop_token stop)
    : m_model(model)
    , m_target(target)
    , m_stop(std::move(stop))
{
}

const PiecePrice& Pricer::of(const Piece& piece)
{
    const std::uint64_t likeness = likenessOf(piece);
    if (const auto known = m_prices.find(likeness); known != m_prices.end())
        return known->second;
    const LoweringEstimate estimate = estimateLowering(standaloneGraphOf(piece, m_model), m_target, m_stop);
    return m_prices[likeness] = {.instructions = static_cast<double>(estimate.instructions),
                                 .time = static_cast<double>(estimate.time.value),
                                 .baselineTime = static_cast<double>(estimate.baselineTime.value),
                                 .overhead = overheadOf(piece, estimate.largestTile),
                                 .crowding =
                                     2 * static_cast<double>(estimate.crowdedBytes.value) / hbmRateOf(m_target)};
}

PiecePrice Pricer::of(const std::vector<Piece>& pieces)
{
    PiecePrice total;
    for (const Piece& piece : pieces)
        total.add(of(piece), piece.count);
    return total;
}

double Pricer::distinctInstructionsOf(const std::vector<Piece>& pieces)
{
    std::set<std::uint64_t> seen;
    double instructions = 0;
    for (const Piece& piece : pieces)
        instructions += seen.insert(likenessOf(piece)).second ? of(piece).instructions : 0;
    return instructions;
}

double Pricer::overheadOf(const Piece& piece, Bytes largestTile) const
{
    // Nothing overlaps the first load and the last save, nor the first and the last tile's work. That is some
    // latencies, and about as long as two tiles take to move. Scalar also begins without a table.
    const Cycles startAndEnd = (m_target.dmaLatency + m_target.dmaCompletion) * 4 + m_target.tableLoad;
    const double endTiles = 2 * static_cast<double>(largestTile.value) * partitionCount;
    double crossing = 0;
    for (const Node& node : piece.graph.nodes) {
        if (node.is<op::Parameter>() && node.as<op::Parameter>()->name.empty())
            crossing += static_cast<double>(bytesOf(node.shape).value);
    }
    for (const GraphOutput& output : piece.graph.outputs)
        crossing += output.name.empty() ? static_cast<double>(bytesOf(piece.graph[output.node].shape).value) : 0;
    // A part may read only a slice of what it is handed.
    const auto touched = static_cast<double>(touchedBytesOf(piece.graph).value);
    const double bytes = std::min(crossing, touched) + std::min(endTiles, touched);
    return static_cast<double>(startAndEnd.value)
        + bytes / hbmRateOf(m_target) * 100 / static_cast<double>(m_target.hbmReadEfficiency);
}

} // namespace pga::parting
