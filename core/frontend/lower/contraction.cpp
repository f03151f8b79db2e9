// A contraction is a matmul or a convolution. Each of its two operands is cut into strips, and each pair of strips
// gives a group of result tiles, which add up in PSUM one chunk of the summed loops at a time.
//
// The strips seldom all fit on chip. So a block of one operand's strips stays, while all strips of the other go by.
// With strips A0 to A3 in blocks of two, against B0 and B1, the groups come in the order
//
//     A0·B0  A1·B0  A0·B1  A1·B1    A2·B0  A3·B0  A2·B1  A3·B1
//
// which loads A once and B twice. The operand that stays is the one that makes for fewer loads.

#include "core/frontend/lower/evaluator.h"

namespace pga::lowering {
namespace {

/// The most that the block of one operand that stays on chip may take in each partition: about a third of SBUF.
constexpr Bytes residentLimit{64 * 1024};
/// The same for a strip of the other operand, while it meets each strip of that block.
constexpr Bytes streamedLimit{32 * 1024};

// The bits of a Matmult's `accumulation_flag`.
constexpr unsigned startBit = 1; ///< It overwrites what the PSUM bank held.
constexpr unsigned stopBit = 2; ///< The sum is complete after it.
constexpr unsigned accumulateBit = 4; ///< It adds to the bank.

/// One operand, cut into strips along its own result loops. A strip spans all that is summed, in several chunks.
struct OperandStrips {
    TermId term;
    TileGrid strips;
    Bytes stripBytes; ///< In each partition.
    std::map<std::pair<std::int64_t, std::int64_t>, Tile> kept{}; ///< By strip and chunk.
    bool keeps = false; ///< If not, only the latest tile is kept.

    double bytes() const { return static_cast<double>(stripBytes.value) * static_cast<double>(strips.size()); }
};

/// How many strips of `resident` stay on chip while all of `streamed` goes by.
std::int64_t blockSize(const OperandStrips& resident, const OperandStrips& streamed)
{
    if (streamed.stripBytes > streamedLimit || streamed.strips.size() == 1)
        return 1;
    const std::int64_t limit = std::max<std::int64_t>(residentLimit.value / resident.stripBytes.value, 1);
    return ceilDiv(resident.strips.size(), ceilDiv(resident.strips.size(), limit));
}

/// The bytes a partition that are loaded with `resident` as the outer loop.
double trafficOf(const OperandStrips& resident, const OperandStrips& streamed)
{
    const std::int64_t residentLoads = resident.stripBytes <= residentLimit ? 1 : streamed.strips.size();
    const std::int64_t streamedLoads = ceilDiv(resident.strips.size(), blockSize(resident, streamed));
    return resident.bytes() * static_cast<double>(residentLoads)
        + streamed.bytes() * static_cast<double>(streamedLoads);
}

class ContractionEmitter {
public:
    ContractionEmitter(Evaluator& evaluator, Emitter& emitter, const Layer& layer, const Tiling& tiling)
        : m_evaluator(evaluator)
        , m_emitter(emitter)
        , m_layer(layer)
        , m_tiling(tiling)
        , m_id(static_cast<std::size_t>(std::ranges::find(layer.terms, TermKind::Contraction, &Term::kind)
                                        - layer.terms.begin()))
        , m_summed(layer.loopsOf(LoopRole::Summed) | layer.loopsOf(LoopRole::Tap))
        , m_chunks(layer.whole().across(tiling.summedPartition), tiling.extent, inOrder(m_summed))
        , m_stationary(sideOf(tiling.stationary, true))
        , m_moving(sideOf(tiling.moving, false))
        , m_addsToSum(matmul(accumulateBit))
        , m_startsSum(matmul(startBit))
        , m_endsSum(matmul(accumulateBit | stopBit))
        , m_makesWholeSum(matmul(startBit | stopBit))
    {
    }

    void run()
    {
        // Each pair of strips takes a matmul or more for each chunk.
        m_emitter.setSource(m_layer.terms[m_id].source);
        const TileGrid batches(m_layer.whole(), m_tiling.extent, inOrder(m_layer.loopsOf(LoopRole::Batch)));
        m_emitter.expect(saturatingProduct(saturatingProduct(m_stationary.strips.size(), m_moving.strips.size()),
                                           saturatingProduct(m_chunks.size(), batches.size())));

        const double stationaryFirst = trafficOf(m_stationary, m_moving);
        const double movingFirst = trafficOf(m_moving, m_stationary);
        const bool keepsStationary =
            stationaryFirst == movingFirst ? m_stationary.bytes() <= m_moving.bytes() : stationaryFirst < movingFirst;
        OperandStrips& resident = keepsStationary ? m_stationary : m_moving;
        OperandStrips& streamed = keepsStationary ? m_moving : m_stationary;
        const std::int64_t block = blockSize(resident, streamed);
        resident.keeps = resident.stripBytes <= residentLimit;
        streamed.keeps = block > 1;

        for (const LoopBox& batch : batches) {
            streamed.kept.clear();
            for (std::int64_t first = 0; first < resident.strips.size(); first += block) {
                resident.kept.clear();
                emitBlock(batch, {first, std::min(first + block, resident.strips.size())}, streamed);
            }
        }
    }

private:
    /// Takes every strip of `streamed` past these strips of the other side.
    void emitBlock(const LoopBox& batch, std::pair<std::int64_t, std::int64_t> block, OperandStrips& streamed)
    {
        const bool keepsStationary = &streamed == &m_moving;
        for (std::int64_t passing = 0; passing < streamed.strips.size(); ++passing) {
            if (streamed.strips.size() > 1)
                streamed.kept.clear();
            for (std::int64_t own = block.first; own < block.second; ++own)
                emitGroup(batch, keepsStationary ? own : passing, keepsStationary ? passing : own);
        }
    }

    LoopList inOrder(LoopSet loops) const { return loops.filter(m_layer.order()); }

    OperationId matmul(unsigned flag)
    {
        return m_emitter.operation("Matmult", {Attribute::number("accumulation_flag", flag)});
    }

    OperationId matmulThat(bool starts, bool stops) const
    {
        if (starts)
            return stops ? m_makesWholeSum : m_startsSum;
        return stops ? m_endsSum : m_addsToSum;
    }

    OperandStrips sideOf(LoopSet loops, bool isStationary) const
    {
        const bool leftStays = !(m_tiling.stationary & m_layer.loopsOf(LoopRole::Left)).empty();
        const TermId term = m_layer.terms[m_id].operands[isStationary == leftStays ? 0 : 1];
        PerLoop extent = m_tiling.extent;
        extent[m_layer.partition] = m_tiling.groupExtent;
        const std::int64_t chunkWidth =
            widthOf(m_layer, extent, loops | m_summed | m_layer.loopsOf(LoopRole::Batch), m_tiling.summedPartition);
        const Bytes stripBytes(saturatingProduct(chunkWidth * sizeOf(m_layer.terms[term].dtype), m_chunks.size()));
        return {term, TileGrid(m_layer.whole(), extent, inOrder(loops)), stripBytes};
    }

    Tile fetch(OperandStrips& side, std::int64_t strip, std::int64_t chunk, const LoopBox& box)
    {
        if (const auto found = side.kept.find({strip, chunk}); found != side.kept.end())
            return found->second;
        if (!side.keeps)
            side.kept.clear();
        const Tile tile = m_evaluator.exactTileOf(side.term, box);
        return side.kept[{strip, chunk}] = m_tiling.stackedTap == Loop::None ? tile : stack(tile, box);
    }

    /// Repeats the rows of an operand down the partitions, each time shifted by one tap.
    Tile stack(const Tile& tile, const LoopBox& box)
    {
        const Loop tap = m_tiling.stackedTap;
        const std::int64_t start = tile.column.at(box.first);
        const std::int64_t rows = box.rows();
        Tile stacked = tile;
        stacked.column.offset -= start;
        stacked.column.step[tap] = 0;
        stacked.pitch = 1;
        for (const Loop loop : box.freeLoops())
            stacked.pitch += stacked.column.step[loop] * (box.count[loop] - 1);

        m_emitter.setSource(m_layer.terms[m_id].source);
        stacked.tensor =
            m_emitter.addTensor({.dtype = tile.dtype, .rows = rows * box.count[tap], .columns = stacked.pitch});
        for (std::int64_t step = 0; step < box.count[tap]; ++step) {
            m_emitter.move(
                ModuleTables::dmaCopy,
                {tile.tensor,
                 tile.dtype,
                 start + step * tile.column.step[tap],
                 {{tile.pitch, rows}, {1, stacked.pitch}}},
                {stacked.tensor, tile.dtype, step * rows * stacked.pitch, {{stacked.pitch, rows}, {1, stacked.pitch}}});
        }
        return stacked;
    }

    /// The tiles of the result where a strip of each operand meet, each in a PSUM bank of its own.
    void emitGroup(const LoopBox& batch, std::int64_t stationaryStrip, std::int64_t movingStrip)
    {
        const LoopBox group = m_moving.strips.narrow(m_stationary.strips.narrow(batch, stationaryStrip), movingStrip)
                                  .pinned(LoopSet::all() - m_layer.resultLoops());
        const Term& contraction = m_layer.terms[m_id];
        std::vector<std::pair<LoopBox, Tile>> sums;
        m_emitter.setSource(contraction.source);
        for (const LoopBox& box : TileGrid(group, m_tiling.extent, {m_layer.partition}))
            sums.emplace_back(box, m_emitter.allocate(box, DType::Float32, Memory::Psum));

        for (std::int64_t chunk = 0; chunk < m_chunks.size(); ++chunk) {
            const LoopBox operands = m_chunks.narrow(group.across(m_tiling.summedPartition), chunk);
            const Tile stationary = fetch(m_stationary, stationaryStrip, chunk, operands);
            const Tile moving = fetch(m_moving, movingStrip, chunk, operands);
            m_emitter.setSource(contraction.source);
            for (const auto& [box, sum] : sums)
                multiply(stationary, moving, sum, m_chunks.narrow(box, chunk));
        }
        for (const auto& [box, sum] : sums) {
            m_evaluator.provide(m_id, box, sum);
            m_evaluator.store(box);
        }
    }

    void multiply(const Tile& stationary, const Tile& moving, const Tile& sum, const LoopBox& box)
    {
        PerLoop extents(1);
        extents[m_layer.partition] = extents[m_tiling.summedPartition] = partitionCount;
        const LoopSet summed = m_summed - LoopSet::of(m_tiling.stackedTap);
        for (const LoopBox& part :
             TileGrid(box, extents, inOrder((m_layer.resultLoops() - m_tiling.moving) | summed))) {
            bool starts = true;
            bool stops = true;
            for (const Loop loop : summed) {
                starts = starts && part.first[loop] == 0;
                stops = stops && part.first[loop] + part.count[loop] == m_layer.sizes()[loop];
            }
            LoopBox operands = part.across(m_tiling.summedPartition).pinned(LoopSet::of(m_tiling.stackedTap));
            operands.count[operands.partition] *= m_layer.sizes()[m_tiling.stackedTap];
            m_emitter.add(matmulThat(starts, stops),
                          {m_emitter.operand(moving, operands.pinned(m_tiling.stationary)),
                           m_emitter.operand(stationary, operands.pinned(m_tiling.moving))},
                          sum, part.pinned(m_summed), Engine::Tensor);
        }
    }

    Evaluator& m_evaluator;
    Emitter& m_emitter;
    const Layer& m_layer;
    const Tiling& m_tiling;
    TermId m_id;
    LoopSet m_summed;
    TileGrid m_chunks;
    OperandStrips m_stationary;
    OperandStrips m_moving;
    // Made once, since looking an operation up hashes its text.
    OperationId m_addsToSum;
    OperationId m_startsSum;
    OperationId m_endsSum;
    OperationId m_makesWholeSum;
};

} // namespace

void emitContraction(Evaluator& evaluator, Emitter& emitter, const Layer& layer, const Tiling& tiling)
{
    ContractionEmitter(evaluator, emitter, layer, tiling).run();
}

} // namespace pga::lowering
