#include "core/lower/emit/evaluator.h"

namespace pga::lowering {

Evaluator::Evaluator(const EmitContext& context, const Layer& layer, const Tiling& tiling)
    : m_context(context)
    , m_emitter(context.emitter)
    , m_layer(layer)
    , m_tiling(tiling)
    , m_held(layer.terms.size())
    , m_keeping(layer.terms.size())
    , m_sharedRow(layer.sharedRowLoops())
{
    for (const TermId id : layer.terms.ids())
        m_keeping[id] = keepingOf(id);
}

Tile Evaluator::tileOf(TermId id, const LoopBox& wanted)
{
    LoopBox box = narrowed(id, wanted);
    for (const Held& held : m_held[id]) {
        if (held.box.holds(box))
            return held.tile;
    }
    const auto isOfSameRows = [&](const Held& held) {
        return std::ranges::all_of(m_layer.order(), [&](Loop loop) {
            return m_sharedRow.contains(loop) || held.box.first[loop] == box.first[loop];
        });
    };
    Tile tile;
    if (m_keeping[id] == Keeping::Whole && box.rows == m_tiling.rows) {
        box = widened(id, box);
        m_emitter.weighed(1, [&] { tile = compute(id, box); });
    } else {
        if (m_keeping[id] != Keeping::Row || m_held[id].empty() || !isOfSameRows(m_held[id].front()))
            m_held[id].clear();
        tile = compute(id, box);
    }
    tile.isReplicated = !term(id).loops.contains(box.rows.loop);
    m_held[id].push_back({box, tile});
    return tile;
}

Tile Evaluator::exactTileOf(TermId id, const LoopBox& wanted)
{
    const Tile tile = tileOf(id, wanted);
    if (tile.memory == Memory::Sbuf && tile.dtype == term(id).dtype)
        return tile;
    const LoopBox box = narrowed(id, wanted);
    Tile exact = aluFor(term(id), box, term(id).dtype).copy(tile);
    exact.isReplicated = tile.isReplicated;
    return exact;
}

void Evaluator::provide(TermId id, const LoopBox& box, const Tile& tile)
{
    m_held[id] = {{narrowed(id, box), tile}};
    // An instruction can read only one operand from PSUM.
    if (term(id).users > 1)
        m_held[id].front().tile = exactTileOf(id, box);
}

void Evaluator::store(const LoopBox& box)
{
    const Term& own = term(Layer::store);
    const TermId value = own.operands.front();
    const bool isPlain = own.indexed.empty() && !own.accumulates;
    if (isPlain && term(value).kind == TermKind::Constant) {
        m_emitter.setSource(own.source);
        m_context.transfers.fill(placeOf(own), box, term(value).value);
        return;
    }
    if (m_tiling.staysInHbm) {
        m_emitter.setSource(own.source);
        const LoopList loops = own.position.byStep(m_emitter.freeLoops(box));
        m_emitter.move(ModuleTables::dmaCopy, accessOf(placeOf(term(value)), box, loops),
                       accessOf(placeOf(own), box, loops));
        return;
    }
    const Tile tile = exactTileOf(value, box);
    const OperationId combining = own.accumulates
        ? m_emitter.operation("DMACopy",
                              {Attribute::text("mode", "CCE"), Attribute::text("cce_op", aluNameOf(own.function))})
        : OperationId();
    if (!hasIndexInEachPartition(own, box)) {
        m_context.transfers.save(tile, indexedPlaceOf(own, box, box), box, combining);
        return;
    }
    m_emitter.each(indirectParts(own, box), [&](const LoopBox& part) {
        m_context.transfers.saveDirectly(tile, indexedPlaceOf(own, box, part), part, combining);
    });
}

Place Evaluator::placeOf(const Term& access) const
{
    return {m_context.tensors ? (*m_context.tensors)[access.node] : TensorId(), access.storage, access.position};
}

Alu Evaluator::aluFor(const Term& owner, const LoopBox& box, DType dtype)
{
    m_emitter.setSource(owner.source);
    return {m_emitter, box, dtype};
}

Evaluator::Keeping Evaluator::keepingOf(TermId id) const
{
    const Term& own = term(id);
    const bool isContracted = m_layer.core == Core::Contraction && own.isOperand;
    if (own.users == 0 || isContracted || !(own.loops & m_layer.loopsOf(LoopRole::Halo)).empty())
        return Keeping::Latest;
    const auto fitsIn = [&](std::int64_t elements, std::int64_t sixteenths) {
        return Bytes(saturatingProduct(elements, sizeOf(own.dtype))) <= shareOfSbuf(m_emitter.target(), sixteenths);
    };
    // Biases, scales and the like, which many tiles share and which would otherwise take many tiny DMAs.
    const LoopBox whole = narrowed(id, m_layer.whole(m_tiling.rows));
    const LoopSet others = (m_layer.resultLoops() | m_layer.loopsOf(LoopRole::Summed)) - own.loops;
    if (own.isGiven && m_layer.sizes().product(others) > 1 && whole.freeLoops().size() <= 3 && fitsIn(whole.width(), 3))
        return Keeping::Whole;
    const bool isUsedAgain = own.users > 1 && !(own.loops & m_sharedRow).empty();
    return isUsedAgain && fitsIn(m_layer.sizes().product(own.loops & m_sharedRow), 6) ? Keeping::Row : Keeping::Latest;
}

/// What is left of `box` along the loops that a term depends on.
LoopBox Evaluator::narrowed(TermId id, const LoopBox& box) const
{
    LoopBox own{.rows = box.rows};
    own.count[box.rows.loop] = box.bandSteps();
    own.count[box.rows.nested] = box.count[box.rows.nested];
    for (const Loop loop : term(id).loops) {
        own.first[loop] = box.first[loop];
        own.count[loop] = box.count[loop];
    }
    return own;
}

/// All of a term, in its whole bands or in its last, partial one.
LoopBox Evaluator::widened(TermId id, LoopBox box) const
{
    const Loop loop = box.rows.loop;
    const std::int64_t step = box.first[loop];
    box = narrowed(id, m_layer.whole(box.rows));
    const std::int64_t steps = box.count[loop];
    const std::int64_t body = steps - steps % box.rows.height;
    box.first[loop] = step < body ? 0 : body;
    box.count[loop] = step < body ? body : steps - body;
    return box;
}

Tile Evaluator::compute(TermId id, const LoopBox& box)
{
    const Term& own = term(id);
    switch (own.kind) {
    case TermKind::Load:
        m_emitter.setSource(own.source);
        return m_context.transfers.load(placeOf(own), box, own.dtype);
    case TermKind::Gather:
        return gather(own, box);
    case TermKind::Constant:
        return aluFor(own, box, own.dtype).constant(own.value);
    case TermKind::Iota:
        return aluFor(own, box, own.dtype).iota(own.position);
    case TermKind::Random:
        return aluFor(own, box, own.dtype).random();
    case TermKind::Elementwise:
        return elementwise(id, box, own.dtype);
    case TermKind::Convert:
        return convert(own, box);
    case TermKind::Reduce:
        return reduce(own, box);
    case TermKind::Statistics:
        return statistics(own, box);
    case TermKind::Moment: {
        Tile both = tileOf(own.operands.front(), box);
        both.column.offset += own.value == 0 ? 0 : 1;
        return both;
    }
    case TermKind::Scan:
        return scan(own, box);
    case TermKind::Window:
        return window(own, box);
    default:
        throw std::logic_error("a term of this kind has no tile to compute");
    }
}

Tile Evaluator::gather(const Term& own, const LoopBox& box)
{
    if (!hasIndexInEachPartition(own, box))
        return m_context.transfers.load(indexedPlaceOf(own, box, box), box, own.dtype);
    m_emitter.setSource(own.source);
    const Tile tile = m_emitter.allocate(box, own.dtype, Memory::Sbuf, own.position.byStep(m_emitter.freeLoops(box)));
    m_emitter.each(indirectParts(own, box), [&](const LoopBox& part) {
        m_context.transfers.loadDirectly(tile, indexedPlaceOf(own, box, part), part);
    });
    return tile;
}

/// If not, one index serves the whole box.
bool Evaluator::hasIndexInEachPartition(const Term& access, const LoopBox& box) const
{
    return !(m_layer.indexLoopsOf(access) & (box.rows.loops() | box.freeLoops())).empty();
}

/// One indirect DMA moves one band, with one index for each partition.
TileGrid Evaluator::indirectParts(const Term& access, const LoopBox& box) const
{
    PerLoop extents(1);
    extents[box.rows.loop] = box.rows.height;
    return {box, extents, (m_layer.indexLoopsOf(access) | LoopSet::of(box.rows.loop)).filter(m_layer.order())};
}

Place Evaluator::indexedPlaceOf(const Term& access, const LoopBox& box, const LoopBox& part)
{
    const LoopSet shared = LoopSet::all() - m_layer.indexLoopsOf(access);
    Place place = placeOf(access);
    place.choices = access.indexed;
    for (const TermId index : std::span(access.operands).last(access.indexed.size()))
        place.indices.push_back(m_emitter.operand(exactTileOf(index, box.pinned(shared)), part.pinned(shared)));
    m_emitter.setSource(access.source);
    return place;
}

} // namespace pga::lowering
