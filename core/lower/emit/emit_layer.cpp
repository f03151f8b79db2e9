#include "core/lower/emit/emit_layer.h"

#include "core/lower/emit/contraction.h"

namespace pga::lowering {
namespace {

/// Each tile is saved. Unless it can share its value with another tile, something must make that value first.
std::int64_t fewestPerTile(const Layer& layer)
{
    const Term& value = layer.terms[layer.terms[Layer::store].operands.front()];
    const bool canShare = value.kind == TermKind::Constant || layer.onlyCopies() || layer.core == Core::Window
        || !(layer.resultLoops() - value.loops).empty();
    return canShare ? 1 : 2;
}

/// Innermost go the loops along which a broadcast input stays the same, so that its tile is used again. A row that is
/// reduced is finished before the next, and a scan goes on from the tile before.
LoopList tileOrderOf(const Layer& layer)
{
    LoopSet reusing;
    std::int64_t largest = wideTile;
    for (const Term& term : layer.terms) {
        const LoopSet unused = layer.resultLoops() - term.loops;
        const std::int64_t elements = layer.sizes().product(term.loops);
        if (term.kind == TermKind::Load && !unused.empty() && elements > largest && layer.core != Core::Window) {
            reusing = unused;
            largest = elements;
        }
    }
    const LoopSet innermost = layer.core == Core::Scan ? layer.fixedLoops() : layer.sharedRowLoops();
    LoopList order = layer.resultLoops().filter(layer.graphOrder());
    std::ranges::stable_sort(order, {},
                             [&](Loop loop) { return std::pair(innermost.contains(loop), reusing.contains(loop)); });
    return order;
}

/// Gives the number of tiles.
std::int64_t emitTiles(const EmitContext& context, const Layer& layer, const Tiling& tiling)
{
    Evaluator evaluator(context, layer, tiling);
    const LoopBox whole = layer.whole(tiling.rows).pinned(LoopSet::all() - layer.resultLoops());
    const TileGrid tiles(whole, tiling.extent, tileOrderOf(layer));
    context.emitter.setSource(layer.terms[Layer::store].source);
    context.emitter.expect(saturatingProduct(tiles.size(), fewestPerTile(layer)));
    context.emitter.each(tiles, [&](const LoopBox& box) { evaluator.store(box); }, true);
    return tiles.size();
}

Estimate withRoomForTiles(Estimate estimate, const Target& target)
{
    const Bytes largestTile = estimate.price.largestTile();
    constexpr Cycles never(std::int64_t{1} << 62);
    estimate.time = largestTile > largestTileOf(target) ? never + Cycles(std::min(largestTile.value, never.value - 1))
                                                        : std::min(estimate.time, never);
    return estimate;
}

} // namespace

void emitLayer(const EmitContext& context, const Layer& layer, const Tiling& tiling)
{
    context.emitter.setOrder(layer.order());
    if (layer.core == Core::Contraction)
        emitContraction(context, layer, tiling);
    else
        emitTiles(context, layer, tiling);
}

Estimate priceLayer(const EmitContext& context, const Layer& layer, Tiling& tiling)
{
    const Target& target = context.emitter.target();
    context.emitter.setOrder(layer.order());
    if (layer.core != Core::Contraction) {
        const std::int64_t tiles = emitTiles(context, layer, tiling);
        const std::int64_t chunks =
            TileGrid(layer.whole(tiling.summedRows), tiling.extent, layer.summedLoops().filter(layer.order())).size();
        return withRoomForTiles({context.emitter.takePrice(), saturatingProduct(tiles, chunks)}, target);
    }
    const BlockingChoice choice = chooseBlocking(costsOfContraction(context, layer, tiling), target);
    tiling.blocking = choice.blocking;
    return withRoomForTiles(choice.estimate, target);
}

} // namespace pga::lowering
