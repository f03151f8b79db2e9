#include "core/frontend/lower/evaluator.h"

#include "core/frontend/lower/partition.h"

namespace pga::lowering {

Evaluator::Evaluator(const EmitContext& context, const Layer& layer, const Tiling& tiling)
    : m_context(context)
    , m_emitter(context.emitter)
    , m_layer(layer)
    , m_tiling(tiling)
    , m_held(layer.terms.size())
    , m_isHoisted(layer.terms.size())
{
    for (const TermId id : layer.terms.ids())
        m_isHoisted[id] = isWorthHoisting(id);
}

Tile Evaluator::tileOf(TermId id, const LoopBox& wanted)
{
    LoopBox box = narrowed(id, wanted);
    for (const Held& held : m_held[id]) {
        if (held.box.holds(box))
            return held.tile;
    }
    if (m_isHoisted[id] && box.partition == m_layer.partition)
        box = widened(id, box);
    else
        m_held[id].clear();
    Tile tile = compute(id, box);
    tile.isReplicated = !term(id).loops.contains(box.partition);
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
    const Tile tile = exactTileOf(value, box);
    if (isPlain) {
        m_emitter.setSource(own.source);
        m_context.transfers.save(tile, placeOf(own), box);
        return;
    }
    const OperationId operation = own.accumulates
        ? m_emitter.operation("DMACopy",
                              {Attribute::text("mode", "CCE"), Attribute::text("cce_op", aluNameOf(own.function))})
        : ModuleTables::dmaCopy;
    for (const LoopBox& part : indirectParts(own, box))
        m_context.transfers.scatter(operation, tile, placeOf(own), part, indirectionOf(own, box, part));
}

Place Evaluator::placeOf(const Term& access) const
{
    const LayerPlan& plan = m_context.plan;
    return {m_context.tensors[access.node], plan.graph[access.node].shape.dtype, plan.pitchOf(access), access.position};
}

Alu Evaluator::aluFor(const Term& owner, const LoopBox& box, DType dtype)
{
    m_emitter.setSource(owner.source);
    return {m_emitter, box, dtype};
}

/// Whether a term needs no other layer's result, so that making it early holds nothing up.
bool Evaluator::isGiven(TermId id) const
{
    const Term& own = term(id);
    const bool isSimple = own.kind == TermKind::Load || own.kind == TermKind::Constant || own.kind == TermKind::Iota
        || own.kind == TermKind::Elementwise || own.kind == TermKind::Convert;
    if (!isSimple || !own.node.valid())
        return false;
    const LayerPlan& plan = m_context.plan;
    return own.kind == TermKind::Load ? plan.isExternal(own.node) : plan.facts[own.node].isGiven;
}

/// Biases, scales and the like, which many tiles share and which would otherwise take many tiny DMAs.
bool Evaluator::isWorthHoisting(TermId id) const
{
    const LoopSet loops = term(id).loops;
    const bool isContracted = m_layer.core == Core::Contraction && term(id).isOperand;
    if (!isGiven(id) || isContracted || !(loops & m_layer.loopsOf(LoopRole::Halo)).empty())
        return false;
    const LoopBox whole = narrowed(id, m_layer.whole());
    const LoopSet others = (m_layer.resultLoops() | m_layer.loopsOf(LoopRole::Summed)) - loops;
    return m_layer.sizes().product(others) > 1 && m_emitter.freeLoops(whole).size() <= 3
        && saturatingProduct(whole.count.product(whole.freeLoops()), whole.bands()) <= widestTile;
}

/// What is left of `box` along the loops that a term depends on.
LoopBox Evaluator::narrowed(TermId id, const LoopBox& box) const
{
    LoopBox own{.partition = box.partition};
    own.count[box.partition] = box.rows();
    for (const Loop loop : term(id).loops) {
        own.first[loop] = box.first[loop];
        own.count[loop] = box.count[loop];
    }
    return own;
}

/// All of a term, in its whole bands or in its last, partial one.
LoopBox Evaluator::widened(TermId id, LoopBox box) const
{
    const std::int64_t row = box.first[box.partition];
    box = narrowed(id, m_layer.whole());
    const std::int64_t rows = box.count[box.partition];
    const std::int64_t body = rows - rows % partitionCount;
    box.first[box.partition] = row < body ? 0 : body;
    box.count[box.partition] = row < body ? body : rows - body;
    return box;
}

Tile Evaluator::compute(TermId id, const LoopBox& box)
{
    const Term& own = term(id);
    switch (own.kind) {
    case TermKind::Load:
        m_emitter.setSource(own.source);
        return m_context.transfers.load(placeOf(own), box);
    case TermKind::Gather:
        return gather(own, box);
    case TermKind::Constant:
        return aluFor(own, box, own.dtype).constant(own.value);
    case TermKind::Iota:
        return iota(own, box);
    case TermKind::Random:
        return aluFor(own, box, own.dtype).generate("Memset", {Attribute::text("mode", "Random")});
    case TermKind::Elementwise:
        return elementwise(id, box, own.dtype);
    case TermKind::Convert:
        return convert(own, box);
    case TermKind::Reduce:
        return reduce(own, box);
    case TermKind::Scan:
        return scan(own, box);
    case TermKind::Window:
        return window(own, box);
    default:
        throw std::logic_error("a term of this kind has no tile to compute");
    }
}

Tile Evaluator::iota(const Term& own, const LoopBox& box)
{
    const std::int64_t rowStep = own.position.step[box.partition];
    std::string pattern = "[[" + std::to_string(rowStep * partitionCount) + "," + std::to_string(box.bands()) + "]";
    for (const Loop loop : m_emitter.freeLoops(box))
        pattern += ",[" + std::to_string(own.position.step[loop]) + "," + std::to_string(box.count[loop]) + "]";
    return aluFor(own, box, own.dtype)
        .generate("Iota",
                  {{"base", std::to_string(own.position.at(box.first))},
                   {"pattern", pattern + "]"},
                   {"channel_multiplier", std::to_string(rowStep)}});
}

Tile Evaluator::gather(const Term& own, const LoopBox& box)
{
    m_emitter.setSource(own.source);
    if (own.indexed.empty())
        return m_context.transfers.load(placeOf(own), box);
    const Tile tile = m_emitter.allocate(box, own.dtype);
    for (const LoopBox& part : indirectParts(own, box))
        m_context.transfers.gatherInto(tile, placeOf(own), part, indirectionOf(own, box, part));
    return tile;
}

/// One indirect DMA moves one band, with one index for each partition.
TileGrid Evaluator::indirectParts(const Term& access, const LoopBox& box) const
{
    PerLoop extents(1);
    extents[box.partition] = partitionCount;
    return {box, extents, (indexLoopsOf(m_layer, access) | LoopSet::of(box.partition)).filter(m_layer.order())};
}

Indirection Evaluator::indirectionOf(const Term& access, const LoopBox& box, const LoopBox& part)
{
    const LoopSet shared = LoopSet::all() - indexLoopsOf(m_layer, access);
    Indirection indirection{access.indexed, {}};
    for (const TermId index : std::span(access.operands).last(access.indexed.size()))
        indirection.indices.push_back(m_emitter.operand(exactTileOf(index, box.pinned(shared)), part.pinned(shared)));
    m_emitter.setSource(access.source);
    return indirection;
}

} // namespace pga::lowering
