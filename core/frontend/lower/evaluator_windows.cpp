// The part of Evaluator that emits reductions, scans, and the padded halos that windows slide over.

#include "core/frontend/lower/evaluator.h"

namespace pga::lowering {
namespace {

/// Below this many results a tile, a pass for each tap costs more than multiplying all taps and then reducing.
constexpr std::int64_t fewestForTapPasses = 48;

DType sumTypeOf(DType dtype)
{
    return isFloat(dtype) ? DType::Float32 : dtype;
}

} // namespace

Tile Evaluator::reduce(const Term& own, const LoopBox& box)
{
    const LoopList summed = own.position.loops().filter(m_layer.order());
    if (summed.empty())
        return tileOf(own.operands.front(), box);
    LoopBox whole = box.partition == Loop::None ? box.across(m_tiling.summedPartition) : box;
    for (const Loop loop : summed)
        whole.count[loop] = m_layer.sizes()[loop];

    // A depthwise convolution has one weight for each partition and tap.
    const Term& operand = term(own.operands.front());
    const bool hasScalarWeights = m_layer.core == Core::Window && operand.kind == TermKind::Elementwise
        && whole.partition == box.partition && isScalar(operand.operands[1], box)
        && box.count.product(box.freeLoops()) >= fewestForTapPasses;
    const TileGrid chunks(whole, m_tiling.extent, summed);
    m_emitter.setSource(own.source);
    m_emitter.expect(chunks.size());
    const DType dtype = chunks.size() == 1 && whole.partition == box.partition ? own.dtype : sumTypeOf(own.dtype);
    std::optional<Tile> total;
    for (const LoopBox& chunk : chunks) {
        if (hasScalarWeights) {
            total = sumTaps(own, chunk, total);
            continue;
        }
        const Tile part = reduceChunk(own, chunk, box, dtype);
        total = total ? aluFor(own, box, dtype).binary(own.function, *total, part) : part;
    }
    return *total;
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
    const Tile data = tileOf(own.operands.front(), chunk);
    m_emitter.setSource(own.source);

    const LoopSet summed = own.position.loops();
    const bool crossesPartitions = summed.contains(chunk.partition);
    LoopBox kept = chunk.pinned(summed);
    kept.count[chunk.partition] = crossesPartitions ? chunk.rows() : chunk.count[chunk.partition];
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

Tile Evaluator::sumTaps(const Term& own, const LoopBox& chunk, std::optional<Tile> sum)
{
    const Term& product = term(own.operands.front());
    const Tile image = tileOf(product.operands[0], chunk);
    if (term(product.operands[1]).kind != TermKind::Constant)
        tileOf(product.operands[1], chunk); // One load for all the taps.
    for (const LoopBox& tap : TileGrid(chunk, PerLoop(1), own.position.loops().filter(m_layer.order()))) {
        const ScalarStep weigh{Function::Multiply, scalarOf(product.operands[1], tap)};
        Alu alu = aluFor(own, tap, sumTypeOf(own.dtype));
        sum = sum ? alu.withScalarAndTile(image, weigh, Function::Add, *sum) : alu.withScalars(image, {&weigh, 1});
    }
    return *sum;
}

Tile Evaluator::scan(const Term& own, const LoopBox& box)
{
    const Loop loop = *own.position.loops().begin();
    const Tile data = exactTileOf(own.operands.front(), box);
    LoopBox before = box.pinned(LoopSet::of(loop));
    --before.first[loop];
    const Operand carry = box.first[loop] == 0 ? m_emitter.immediate(identityOf(own.function, own.dtype))
                                               : m_emitter.operand(m_scanned, before);
    m_scanned = aluFor(own, box, sumTypeOf(own.dtype)).scan(own.function, data, carry);
    return m_scanned;
}

Tile Evaluator::window(const Term& own, const LoopBox& box)
{
    // Along each halo loop, `padded` counts places in the padded and dilated input, and `inside` the input's elements.
    const TermId operand = own.operands.front();
    LoopBox padded = box;
    LoopBox inside = box;
    for (const auto& [output, tap, halo, dim] : own.window) {
        padded.first[halo] = box.first[output] * dim.stride + box.first[tap] * dim.windowDilation;
        padded.count[halo] = (box.count[output] - 1) * dim.stride + (box.count[tap] - 1) * dim.windowDilation + 1;
        const auto elementsBefore = [&, halo = halo, dim = dim](std::int64_t place) {
            const std::int64_t unpadded = std::max<std::int64_t>(place - dim.padLow, 0);
            return std::min(ceilDiv(unpadded, dim.inputDilation), m_layer.sizes()[halo]);
        };
        inside.first[halo] = elementsBefore(padded.first[halo]);
        inside.count[halo] = elementsBefore(padded.first[halo] + padded.count[halo]) - inside.first[halo];
        padded.count[output] = padded.count[tap] = inside.count[output] = inside.count[tap] = 1;
    }

    m_emitter.setSource(own.source);
    const Tile tile = m_emitter.allocate(padded, own.dtype);
    Tile byElement = tile;
    Tile byTap = tile;
    for (const auto& [output, tap, halo, dim] : own.window) {
        const std::int64_t step = std::exchange(byTap.column.step[halo], 0);
        byTap.column.step[output] = step * dim.stride;
        byTap.column.step[tap] = step * dim.windowDilation;
        byElement.column.step[halo] = step * dim.inputDilation;
        byElement.column.offset += step * dim.padLow;
    }
    fillBorder(own, tile, padded, inside);
    if (inside.count.product(LoopSet::all()) == 0)
        return byTap;
    if (term(operand).kind == TermKind::Load && (inside.freeLoops() - term(operand).loops).empty()) {
        m_context.transfers.loadInto(byElement, placeOf(term(operand)), inside);
    } else {
        const Tile data = tileOf(operand, inside);
        m_emitter.setSource(own.source);
        m_emitter.copy(data, byElement, inside);
    }
    return byTap;
}

/// Writes the padding into those places of a halo tile that the input does not fill.
void Evaluator::fillBorder(const Term& own, const Tile& tile, const LoopBox& padded, const LoopBox& inside)
{
    const auto fill = [&](const LoopBox& slab) {
        if (slab.count.product(LoopSet::all()) > 0)
            m_emitter.fill(accessOf(tile, slab, m_emitter.freeLoops(slab)), own.value);
    };
    const bool hasGaps = std::ranges::any_of(own.window, [&](const WindowAxis& axis) {
        return inside.count[axis.halo] == 0 || (inside.count[axis.halo] > 1 && axis.dim.inputDilation > 1);
    });
    if (hasGaps) {
        fill(padded);
        return;
    }
    LoopBox slab = padded;
    for (const auto& [output, tap, halo, dim] : own.window) {
        const std::int64_t start = inside.first[halo] * dim.inputDilation + dim.padLow;
        slab.count[halo] = start - padded.first[halo];
        fill(slab);
        slab.first[halo] = start + inside.count[halo];
        slab.count[halo] = padded.first[halo] + padded.count[halo] - slab.first[halo];
        fill(slab);
        slab.first[halo] = start;
        slab.count[halo] = inside.count[halo];
    }
}

} // namespace pga::lowering
