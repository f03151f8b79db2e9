// A contraction is a matmul or a convolution. Each of its two operands is cut into strips, and each pair of strips
// gives a group of result tiles, which add up in PSUM one chunk of the summed loops at a time.
//
// The strips seldom all fit on chip. So a block of one operand's strips stays, while the strips of the other go by.
// With strips A0 to A3 in blocks of two, against B0 and B1, the groups come in the order
//
//     A0·B0  A1·B0  A0·B1  A1·B1    A2·B0  A3·B0  A2·B1  A3·B1
//
// which loads A once and B twice. Where the sum is so long that few strips would fit, it is cut into slabs as well.
// Only one slab of each strip is on chip at a time, and the groups' partial sums wait in SBUF for the next.

#include "core/lower/emit/contraction.h"

#include "core/lower/emit/matmuls.h"

namespace pga::lowering {
namespace {

/// One operand, cut into strips along its own result loops. A strip spans all that is summed, in several chunks.
struct OperandStrips {
    TermId term;
    TermId scales; ///< Not valid unless the Tensor engine applies them.
    TileGrid strips;
    std::map<std::pair<std::int64_t, std::int64_t>, Factor> kept{}; ///< By strip and chunk.
    bool keeps = false; ///< If not, only the latest chunk is kept.
};

/// Where two strips meet.
struct Meeting {
    std::int64_t stationary = 0;
    std::int64_t moving = 0;

    auto operator<=>(const Meeting&) const = default;
};

class ContractionEmitter {
public:
    ContractionEmitter(const EmitContext& context, const Layer& layer, const Tiling& tiling)
        : m_emitter(context.emitter)
        , m_evaluator(context, layer, tiling)
        , m_matmuls(context, layer, tiling)
        , m_layer(layer)
        , m_tiling(tiling)
        , m_id(layer.find(TermKind::Contraction))
        , m_batches(gridOf(layer.loopsOf(LoopRole::Batch)))
        , m_chunks(layer.whole(tiling.summedRows), tiling.extent, layer.summedLoops().filter(layer.order()))
        , m_stationary(sideOf(tiling.leftStays(layer) ? 0 : 1, tiling.stationaryLoops(layer)))
        , m_moving(sideOf(tiling.leftStays(layer) ? 1 : 0, tiling.movingLoops(layer)))
    {
        m_emitter.setSource(layer.terms[m_id].source);
    }

    void emit()
    {
        // Each pair of strips takes a matmul or more for each chunk.
        m_emitter.expect(
            productOf({m_stationary.strips.size(), m_moving.strips.size(), m_chunks.size(), m_batches.size()}));
        const Blocking& blocking = m_tiling.blocking;
        resident().keeps = blocking.keepsResident;
        streamed().keeps = blocking.residentStrips > 1;
        const auto eachBlock = [](const TileGrid& grid, std::int64_t size, const auto& visit) {
            for (std::int64_t first = 0; first < grid.size(); first += size)
                visit(Interval{first, std::min(first + size, grid.size())});
        };
        m_emitter.each(m_batches, [&](const LoopBox& batch) {
            eachBlock(resident().strips, blocking.residentStrips, [&](Interval staying) {
                eachBlock(streamed().strips, blocking.streamedStrips, [&](Interval passing) {
                    eachBlock(m_chunks, blocking.slabChunks,
                              [&](Interval slab) { emitBlock(batch, staying, passing, slab); });
                });
            });
        });
    }

    ContractionCosts costs()
    {
        ContractionCosts costs{.stationary = costsOf(m_stationary),
                               .moving = costsOf(m_moving),
                               .work = {},
                               .carry = {},
                               .batches = m_batches.size(),
                               .chunks = m_chunks.size()};
        m_emitter.each(m_batches, [&](const LoopBox& batch) {
            m_emitter.eachIndex(m_stationary.strips, [&](std::int64_t stationary) {
                m_emitter.eachIndex(m_moving.strips, [&](std::int64_t moving) {
                    emitGroup(batch, {stationary, moving}, {0, m_chunks.size()});
                });
            });
        });
        costs.work = m_emitter.takePrice();

        const TileGrid tiles = tilesOf(groupAt(m_batches[0], {}));
        const LoopBox box = tiles[0];
        costs.tiles = tiles.size();
        costs.groupBytes = Bytes(box.width() * sizeOf(DType::Float32) * tiles.size());
        m_emitter.weighed(productOf({m_batches.size(), costs.stationary.strips, costs.moving.strips, tiles.size()}),
                          [&] {
                              carried(m_emitter.allocate(box, DType::Float32, Memory::Psum),
                                      m_emitter.allocate(box, DType::Float32), box);
                          });
        costs.carry = m_emitter.takePrice();
        return costs;
    }

private:
    OperandStrips& resident() { return m_tiling.blocking.stationaryStays ? m_stationary : m_moving; }
    OperandStrips& streamed() { return m_tiling.blocking.stationaryStays ? m_moving : m_stationary; }

    TileGrid gridOf(LoopSet loops) const
    {
        return {m_layer.whole(m_tiling.rows), m_tiling.group, loops.filter(m_layer.graphOrder())};
    }
    OperandStrips sideOf(std::size_t operand, LoopSet loops) const
    {
        if (const std::optional<Microscaling>& scaling = m_matmuls.scaling())
            return {scaling->values[operand], scaling->scales[operand], gridOf(loops)};
        return {m_layer.terms[m_id].operands[operand], {}, gridOf(loops)};
    }

    LoopBox groupAt(const LoopBox& batch, Meeting meeting) const
    {
        return m_moving.strips.narrow(m_stationary.strips.narrow(batch, meeting.stationary), meeting.moving)
            .pinned(LoopSet::all() - m_layer.resultLoops());
    }
    TileGrid tilesOf(const LoopBox& group) const
    {
        return {group, m_tiling.extent, m_layer.resultLoops().filter(m_layer.order())};
    }
    LoopBox chunkOf(const LoopBox& group, std::int64_t chunk) const
    {
        return m_chunks.narrow(group.across(m_tiling.summedRows), chunk);
    }

    bool comesFromLayer(TermId id) const
    {
        const Term& term = m_layer.terms[id];
        return term.storage.isBetweenLayers()
            || std::ranges::any_of(term.operands, [&](TermId operand) { return comesFromLayer(operand); });
    }

    ContractionCosts::Side costsOf(const OperandStrips& side)
    {
        Bytes chunkBytes;
        m_emitter.each(m_batches, [&](const LoopBox& batch) {
            m_emitter.eachIndex(side.strips, [&](std::int64_t strip) {
                const LoopBox group = groupAt(batch, &side == &m_stationary ? Meeting{strip, 0} : Meeting{0, strip});
                m_emitter.eachIndex(m_chunks, [&](std::int64_t chunk) {
                    const Factor factor = load(side, chunkOf(group, chunk));
                    chunkBytes = std::max(chunkBytes,
                                          Bytes((factor.tile.pitch + factor.diagonal.pitch + factor.scales.pitch)
                                                * sizeOf(factor.tile.dtype)));
                });
            });
        });
        return {m_emitter.takePrice(), side.strips.size(), chunkBytes, comesFromLayer(side.term)};
    }

    /// Takes some strips of the streamed operand past a block of the resident one.
    void emitBlock(const LoopBox& batch, Interval staying, Interval passing, Interval slab)
    {
        resident().kept.clear();
        for (std::int64_t other = passing.begin; other < passing.end; ++other) {
            streamed().kept.clear();
            for (std::int64_t own = staying.begin; own < staying.end; ++own)
                emitGroup(batch, m_tiling.blocking.stationaryStays ? Meeting{own, other} : Meeting{other, own}, slab);
        }
    }

    Factor load(const OperandStrips& side, LoopBox box)
    {
        // Weights that several stretches share are made for a full band of them, so that they serve any.
        const Loop stretch = m_tiling.summedRows.loop;
        if (&side == &m_stationary && m_tiling.movingLoops(m_layer).contains(stretch)) {
            box.first[stretch] = 0;
            box.count[stretch] = m_tiling.extent[stretch];
        }
        const Tile tile = m_evaluator.exactTileOf(side.term, box);
        m_emitter.setSource(m_layer.terms[m_id].source);
        Factor factor = &side == &m_stationary ? m_matmuls.stationaryFactor(tile, box) : Factor{tile};
        if (side.scales.valid()) {
            const LoopBox blocks = m_matmuls.scalesOf(box);
            factor.scales = m_evaluator.exactTileOf(side.scales, blocks);
            m_emitter.setSource(m_layer.terms[m_id].source);
            if (&side == &m_stationary)
                factor.scales = m_matmuls.stationaryFactor(factor.scales, blocks).tile;
        }
        return factor;
    }

    Factor fetch(OperandStrips& side, std::int64_t strip, std::int64_t chunk, const LoopBox& box)
    {
        if (const auto found = side.kept.find({strip, chunk}); found != side.kept.end())
            return found->second;
        if (!side.keeps)
            side.kept.clear();
        Factor& factor = side.kept[{strip, chunk}];
        // Loads are priced apart, since the blocking says how often they come.
        m_emitter.weighed(0, [&] { factor = load(side, box); });
        return factor;
    }

    Tile carried(const Tile& sum, const std::optional<Tile>& before, const LoopBox& box)
    {
        m_emitter.setSource(m_layer.terms[m_id].source);
        Alu alu(m_emitter, box, DType::Float32);
        return before ? alu.binary(Function::Add, sum, *before) : alu.copy(sum);
    }

    /// The tiles of the result where a strip of each operand meet, each in a PSUM bank of its own.
    void emitGroup(const LoopBox& batch, Meeting meeting, Interval slab)
    {
        const LoopBox group = groupAt(batch, meeting);
        const TileGrid tiles = tilesOf(group);
        m_emitter.setSource(m_layer.terms[m_id].source);
        std::map<std::int64_t, Tile> sums;
        m_emitter.eachIndex(tiles, [&](std::int64_t tile) {
            sums[tile] = m_emitter.allocate(tiles[tile], DType::Float32, Memory::Psum);
        });

        const auto addChunk = [&](std::int64_t chunk) {
            const Factor stationary = fetch(m_stationary, meeting.stationary, chunk, chunkOf(group, chunk));
            const Factor moving = fetch(m_moving, meeting.moving, chunk, chunkOf(group, chunk));
            m_emitter.eachIndex(tiles, [&](std::int64_t tile) {
                m_matmuls.multiply(stationary, moving, sums[tile], m_chunks.narrow(tiles[tile], chunk),
                                   chunk == slab.begin, chunk + 1 == slab.end);
            });
        };
        if (slab.length() == m_chunks.size())
            m_emitter.eachIndex(m_chunks, addChunk);
        else
            m_emitter.eachOf(slab, addChunk);
        m_emitter.eachIndex(tiles,
                            [&](std::int64_t tile) { finishSlab({meeting, tile}, sums[tile], tiles[tile], slab); });
    }

    void finishSlab(const std::pair<Meeting, std::int64_t>& tile, Tile sum, const LoopBox& box, Interval slab)
    {
        if (slab.length() < m_chunks.size())
            sum = m_partialSums[tile] =
                carried(sum, slab.begin == 0 ? std::nullopt : std::optional(m_partialSums[tile]), box);
        if (slab.end < m_chunks.size())
            return;
        m_partialSums.erase(tile);
        m_evaluator.provide(m_id, box, sum);
        m_evaluator.store(box);
    }

    Emitter& m_emitter;
    Evaluator m_evaluator;
    Matmuls m_matmuls;
    const Layer& m_layer;
    const Tiling& m_tiling;
    TermId m_id;
    TileGrid m_batches;
    TileGrid m_chunks;
    OperandStrips m_stationary;
    OperandStrips m_moving;
    std::map<std::pair<Meeting, std::int64_t>, Tile> m_partialSums; // By group and tile.
};

} // namespace

void emitContraction(const EmitContext& context, const Layer& layer, const Tiling& tiling)
{
    ContractionEmitter(context, layer, tiling).emit();
}

ContractionCosts costsOfContraction(const EmitContext& context, const Layer& layer, const Tiling& tiling)
{
    return ContractionEmitter(context, layer, tiling).costs();
}

} // namespace pga::lowering
