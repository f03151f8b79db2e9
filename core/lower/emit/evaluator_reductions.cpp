// The part of Evaluator that emits reductions, statistics and scans.

#include "core/lower/emit/evaluator.h"
#include "core/lower/nest/node_facts.h"

namespace pga::lowering {
namespace {

/// The most elements that one BNStats takes, and the numbers that it leaves for BNStatsAggregate.
constexpr std::int64_t longestStatistic = 512;
constexpr std::int64_t partialStatistics = 6;

DType sumTypeOf(DType dtype)
{
    return isFloat(dtype) ? DType::Float32 : dtype;
}

} // namespace

bool sumsAnActivation(const Layer& layer, const Term& term)
{
    if (term.kind != TermKind::Reduce || term.function != Function::Add || term.users == 0
        || layer.core != Core::Reduction)
        return false;
    const Term& each = layer.terms[term.operands.front()];
    const bool isSquare =
        each.operands.size() == 2 && each.function == Function::Multiply && each.operands[0] == each.operands[1];
    return each.kind == TermKind::Elementwise && isFloat(each.dtype) && (term.position.loops() - each.loops).empty()
        && (isSquare || !activationNameOf(each.function).empty());
}

TileGrid Evaluator::chunksOf(const Term& own, const LoopBox& box) const
{
    const LoopList summed = own.position.loops().filter(m_layer.order());
    LoopBox whole = box.rows == Rows() ? box.across(m_tiling.summedRows) : box;
    for (const Loop loop : summed)
        whole.count[loop] = m_layer.sizes()[loop];
    return {whole, m_tiling.extent, summed};
}

Tile Evaluator::reduce(const Term& own, const LoopBox& box)
{
    if (own.position.loops().empty())
        return tileOf(own.operands.front(), box);
    const TileGrid chunks = chunksOf(own, box);
    m_emitter.setSource(own.source);
    m_emitter.expect(chunks.size());
    const DType dtype = chunks.size() == 1 && chunks[0].rows == box.rows ? own.dtype : sumTypeOf(own.dtype);
    std::optional<Tile> total;
    const auto add = [&](const LoopBox& chunk) {
        const Tile part = reduceChunk(own, chunk, box, dtype);
        total = total ? aluFor(own, box, dtype).binary(own.function, *total, part) : part;
    };
    m_emitter.each(chunks, add, true);
    return total.value();
}

Tile Evaluator::reduceChunk(const Term& own, const LoopBox& chunk, const LoopBox& box, DType dtype)
{
    const auto emit = [&](std::string_view axis, const Access& input, const LoopBox& resultBox) {
        const Tile result = m_emitter.allocate(resultBox, dtype);
        const OperationId operation = m_emitter.operation(
            "TensorReduce", {Attribute::text("op", aluNameOf(own.function)), Attribute::text("axis", axis)});
        m_emitter.add(operation, {m_emitter.operand(input)}, result, resultBox);
        return result;
    };
    const bool accumulates = m_tiling.usesAccumulator && sumsAnActivation(m_layer, own);
    const Term* const outer = std::exchange(m_accumulated, accumulates ? &term(own.operands.front()) : nullptr);
    const Tile data = tileOf(own.operands.front(), chunk);
    // It is still wanted if an earlier pass made the tile.
    const bool wasSummed = std::exchange(m_accumulated, outer) == nullptr && accumulates;
    if (wasSummed)
        return aluFor(own, box, dtype).accumulated();
    m_emitter.setSource(own.source);

    const LoopSet summed = own.position.loops();
    const bool crossesPartitions = summed.contains(chunk.rows.loop);
    LoopBox kept = chunk.pinned(summed);
    kept.count[chunk.rows.loop] = crossesPartitions ? chunk.bandSteps() : chunk.count[chunk.rows.loop];
    kept.count[chunk.rows.nested] = chunk.count[chunk.rows.nested];
    const LoopList keptLoops = m_emitter.freeLoops(kept);
    Access input = accessOf(data, kept, keptLoops);
    const std::size_t keptPairs = input.pattern.size();
    if (crossesPartitions && chunk.bands() > 1)
        input.pattern.append({data.isReplicated ? 0 : data.bandStep, chunk.bands()});
    for (const Loop loop : summed.filter(m_emitter.freeLoops(chunk)))
        input.pattern.append({data.column.step[loop], chunk.count[loop]});
    joinPairs({&input.pattern}, keptPairs);
    const Tile partial = emit(std::string_view("XYZW").substr(0, input.pattern.size() - keptPairs), input, kept);
    if (!crossesPartitions)
        return partial;

    Access column = accessOf(partial, kept, keptLoops);
    joinPairs({&column.pattern});
    return emit("C", column, box);
}

/// `box` has one row in each partition. The tile has the mean, and after it the variance.
Tile Evaluator::statistics(const Term& own, const LoopBox& box)
{
    const TileGrid chunks = chunksOf(own, box);
    const auto runsOf = [&](const LoopBox& chunk) {
        const LoopList loops = m_emitter.freeLoops(chunk);
        return TileGrid(chunk, extentsWithin(chunk, loops, longestStatistic), loops);
    };
    m_emitter.setSource(own.source);
    m_emitter.expect(chunks.size());
    std::int64_t runs = 0;
    for (const TileGrid::Sample& sample : chunks.samples(false))
        runs = saturatingSum(runs, saturatingProduct(sample.pieces, runsOf(chunks[sample.index]).size()));
    const Tile partial = m_emitter.allocateRows(box, DType::Float32, runs * partialStatistics);
    const auto columnsOf = [&](const Tile& tile, std::int64_t first, std::int64_t count) {
        return m_emitter.operand({tile.tensor, tile.dtype, first, {{tile.pitch, box.partitions()}, {1, count}}});
    };

    std::int64_t done = 0;
    const auto measure = [&](const LoopBox& chunk) {
        const Tile data = tileOf(own.operands.front(), chunk);
        m_emitter.setSource(own.source);
        const OperationId operation = m_emitter.operation("BNStats");
        m_emitter.each(runsOf(chunk), [&](const LoopBox& run) {
            m_emitter.add(operation, std::array{m_emitter.operand(data, run)},
                          std::array{columnsOf(partial, partialStatistics * done++, partialStatistics)});
        });
    };
    m_emitter.each(chunks, measure, true);
    const Tile both = m_emitter.allocateRows(box, DType::Float32, 2);
    m_emitter.add(m_emitter.operation("BNStatsAggregate"), std::array{columnsOf(partial, 0, partial.pitch)},
                  std::array{columnsOf(both, 0, 2)});
    return both;
}

Tile Evaluator::scan(const Term& own, const LoopBox& box)
{
    const Loop loop = *own.position.loops().begin();
    const Tile data = exactTileOf(own.operands.front(), box);
    LoopBox before = box.pinned(LoopSet::of(loop));
    --before.first[loop];
    const Operand carry = box.first[loop] == 0 || m_emitter.isPricing()
        ? m_emitter.immediate(identityOf(own.function, own.dtype))
        : m_emitter.operand(m_scanned, before);
    m_scanned = aluFor(own, box, sumTypeOf(own.dtype)).scan(own.function, data, carry);
    return m_scanned;
}

} // namespace pga::lowering
