#include "core/lower/emit/transfers.h"

#include "core/lower/emit/router.h"
#include "core/lower/emit/tiling.h"

namespace pga::lowering {
namespace {

bool isSameInEveryPartition(const Place& place, const LoopBox& box)
{
    return box.partitions() > 1 && (place.address.loops() & box.rows.loops()).empty();
}

/// Cuts `box` into as many whole bands at a time as make one DMA of about `width` elements a partition.
TileGrid bandsOf(const Place& place, const LoopBox& box, std::int64_t width)
{
    PerLoop extents = box.count;
    // The bands of a piece are 128 rows apart, so a split would have to cut up any others.
    const bool fitsPieces =
        !place.storage.isBetweenLayers() || box.rows.height * box.count[box.rows.nested] == partitionCount;
    const std::int64_t bands = fitsPieces ? width / box.count.product(box.freeLoops()) : 1;
    extents[box.rows.loop] = box.rows.height * std::max<std::int64_t>(bands, 1);
    return {box, extents, {box.rows.loop}};
}

/// The elements that lie next to each other, when `loops` are walked in order.
std::int64_t runAlong(const Affine& address, const LoopBox& box, const LoopList& loops)
{
    std::int64_t run = 1;
    for (std::size_t end = loops.size(); end > 0 && address.step[loops[end - 1]] == run; --end)
        run *= box.count[loops[end - 1]];
    return run;
}

/// The Tensor engine takes floats only. Narrow integers are exact in a wider float.
DType carrierOf(DType dtype)
{
    if (isFloat(dtype))
        return dtype;
    return sizeOf(dtype) == 1 ? DType::BFloat16 : DType::Float32;
}

/// No float holds these. A transpose moves their bits as if they were float32, but a product would change them, so a
/// DMA has to replicate them.
bool isWideInteger(DType dtype)
{
    return !isFloat(dtype) && sizeOf(dtype) > 2;
}

/// The hardware has no integers of 64 bits, and the compiler narrows them too.
DType transposedTypeOf(DType dtype)
{
    if (!isWideInteger(dtype))
        return carrierOf(dtype);
    return sizeOf(dtype) == sizeOf(DType::Int32) ? dtype : DType::Int32;
}

} // namespace

Transfers::Transfers(Emitter& emitter, Router& router)
    : m_emitter(emitter)
    , m_router(router)
    , m_masks(emitter)
    , m_load(emitter.operation("Load"))
    , m_save(emitter.operation("Save"))
    , m_transpose(emitter.operation("Matmult",
                                    {Attribute::number("accumulation_flag", 3), Attribute::flag("is_transpose", true)}))
    , m_wholeProduct(emitter.operation("Matmult", {Attribute::number("accumulation_flag", 3)}))
{
}

Tile Transfers::load(const Place& place, const LoopBox& box, DType dtype)
{
    const bool isReplicated = isSameInEveryPartition(place, box);
    if (isReplicated && !isWideInteger(dtype)) {
        const Tile tile = m_emitter.allocate(box, dtype);
        replicate(load(place, box.pinned(box.rows.loops()), carrierOf(dtype)), tile, box);
        return tile;
    }
    if (place.storage.isOpen)
        return loadCover(suitedTo(place, box), box, dtype);
    return loadVia(isReplicated ? box.rows : m_router.routeToChip(place, box, dtype), place, box, dtype);
}

Tile Transfers::loadVia(const Rows& route, const Place& place, const LoopBox& box, DType dtype)
{
    if (route == box.rows)
        return loadCover(place, box, dtype);
    const Tile tile = m_emitter.allocate(box, dtype, Memory::Sbuf, place.address.byStep(m_emitter.freeLoops(box)));
    loadTransposed(route, tile, place, box);
    return tile;
}

void Transfers::loadInto(const Tile& target, const Place& place, const LoopBox& box)
{
    const bool isReplicated = isSameInEveryPartition(place, box);
    if (isReplicated && !isWideInteger(target.dtype)) {
        replicate(load(place, box.pinned(box.rows.loops()), carrierOf(target.dtype)), target, box);
        return;
    }
    const Rows route = place.storage.isOpen || isReplicated ? box.rows : m_router.routeToChip(place, box, target.dtype);
    if (route == box.rows)
        loadDirectly(target, place, box);
    else
        loadTransposed(route, target, place, box);
}

void Transfers::loadDirectly(const Tile& target, const Place& given, const LoopBox& box)
{
    const Place place = given.storage.isOpen ? suitedTo(given, box) : given;
    const LoopList loops = place.address.byStep(m_emitter.freeLoops(box));
    move(Direction::ToChip, m_load, place, box, accessOf(place, box, loops), accessOf(target, box, loops));
}

void Transfers::stackInto(const Tile& target, const Place& place, const LoopBox& box)
{
    const LoopList loops = target.column.byStep(m_emitter.freeLoops(box));
    move(Direction::ToChip, ModuleTables::dmaCopy, place, box, accessOf(place, box, loops),
         accessOf(target, box, loops));
}

Tile Transfers::loadCover(const Place& place, const LoopBox& box, DType dtype)
{
    const Cover cover = coverOf(place, box, m_emitter.target());
    Tile tile = m_emitter.allocateRows(box, dtype, cover.width);
    Access from = accessOf(place, box, {});
    Access to = accessOf(tile, box, {});
    from.offset += cover.start;
    std::int64_t step = cover.width;
    for (const Pair& run : cover.runs) {
        step /= run.count;
        from.pattern.append(run);
        to.pattern.append({step, run.count});
    }
    move(Direction::ToChip, m_load, place, box, from, to);
    tile.column = cover.column;
    return tile;
}

void Transfers::loadTransposed(const Rows& route, const Tile& target, const Place& place, const LoopBox& box)
{
    m_emitter.each(bandsOf(place, box.across(route), wideTile / 2), [&](const LoopBox& part) {
        transpose(loadCover(place, part, transposedTypeOf(target.dtype)), route, target, part.across(box.rows));
    });
}

void Transfers::save(const Tile& tile, const Place& place, const LoopBox& box, OperationId combining)
{
    if (place.storage.isOpen)
        saveDirectly(tile, suitedTo(place, box), box, combining);
    else
        saveVia(m_router.routeFromChip(place, box, tile.dtype), tile, place, box, combining);
}

void Transfers::saveVia(const Rows& route, const Tile& tile, const Place& place, const LoopBox& box,
                        OperationId combining)
{
    if (route == box.rows) {
        saveDirectly(tile, place, box, combining);
        return;
    }
    m_emitter.each(bandsOf(place, box.across(route), narrowTile), [&](const LoopBox& part) {
        const Tile staged =
            m_emitter.allocate(part, tile.dtype, Memory::Sbuf, place.address.byStep(m_emitter.freeLoops(part)));
        transpose(tile, box.rows, staged, part);
        saveDirectly(staged, place, part, combining);
    });
}

void Transfers::saveDirectly(Tile tile, const Place& place, const LoopBox& box, OperationId combining)
{
    const LoopList loops = place.address.byStep(m_emitter.freeLoops(box));
    // A packet ends where either side's run does, and an engine reorders faster than a DMA sends short packets.
    const std::int64_t run = runAlong(tile.column, box, loops);
    if (Bytes(run * sizeOf(tile.dtype)) < m_emitter.target().dmaShortestRun
        && runAlong(place.address, box, loops) >= 4 * run)
        tile = m_emitter.rearranged(tile, box, loops);
    const std::int64_t width = place.storage.pitch == 0 ? widestTile : widestSave;
    m_emitter.each(TileGrid(box, extentsWithin(box, loops, width), loops), [&](const LoopBox& part) {
        const LoopList own = part.freeLoops().filter(loops);
        move(Direction::FromChip, combining.valid() ? combining : m_save, place, part, accessOf(place, part, own),
             accessOf(tile, part, own));
    });
}

void Transfers::fill(const Place& given, const LoopBox& box, double value)
{
    const Place place = given.storage.isOpen ? suitedTo(given, box) : given;
    m_emitter.each(bandsOf(place, box.across(rowsOf(place, box).value_or(box.rows)), 1), [&](const LoopBox& part) {
        m_emitter.fill(accessOf(place, part, place.address.byStep(m_emitter.freeLoops(part))), value);
    });
}

void Transfers::move(Direction direction, OperationId operation, const Place& place, const LoopBox& box, Access inPlace,
                     Access onChip)
{
    if (!place.choices.empty()) {
        moveIndirectly(direction, operation, place, inPlace, onChip);
        return;
    }
    const Transfer transfer = transferOf(place, box, direction, m_emitter.target());
    if (transfer == Transfer::Obstructive && m_emitter.isPricing())
        m_emitter.noteObstruction(place.storage.access);
    const bool byStep = followsRowsByStep(place, box);
    if (direction == Direction::ToChip && !place.storage.isGiven && transfer != Transfer::Avoidable)
        m_emitter.awaitRoundTrip();
    const Pair steps = byStep ? std::exchange(inPlace.above, {}) : Pair();
    onChip.pattern[0].count /= steps.count;
    const auto moveStep = [&](std::int64_t step) {
        Access from = inPlace;
        Access to = onChip;
        from.offset += step * steps.step;
        to.offset += step * to.pattern[0].step * to.pattern[0].count;
        if (direction == Direction::FromChip)
            std::swap(from, to);
        m_emitter.move(operation, from, to, transfer);
    };
    m_emitter.eachOf({0, m_emitter.isPricing() ? copiesOf(place, box) : 1},
                     [&](std::int64_t /*copy*/) { moveStep(0); });
    // On chip, a piece has all of these steps in its first partitions.
    m_emitter.eachOf({1, steps.count}, [&](std::int64_t step) {
        moveStep(m_emitter.isPricing() && direction == Direction::FromChip ? 0 : step);
    });
}

/// The access in HBM names all that the DMA may touch: a pair for each index, and then the window that they move.
void Transfers::moveIndirectly(Direction direction, OperationId operation, const Place& place, Access inPlace,
                               Access onChip)
{
    Access reach{inPlace.tensor, inPlace.dtype, inPlace.offset, {}};
    for (const Pair& choice : place.choices)
        reach.pattern.append(choice);
    for (const Pair& pair : {inPlace.above, inPlace.pattern[0]}) {
        if (pair.count > 1 && pair.step != 0)
            reach.pattern.append(pair);
    }
    for (const Pair& pair : inPlace.pattern.freePairs())
        reach.pattern.append(pair);
    joinPairs({&reach.pattern}, place.choices.size());
    joinPairs({&onChip.pattern});
    std::vector<Operand> inputs{m_emitter.operand(direction == Direction::ToChip ? reach : onChip)};
    inputs.insert(inputs.end(), place.indices.begin(), place.indices.end());
    const bool isPlain = operation == m_load || operation == m_save;
    m_emitter.add(isPlain ? ModuleTables::dmaCopy : operation, inputs,
                  std::array{m_emitter.operand(direction == Direction::ToChip ? onChip : reach)});
}

/// A matmul with a row of ones does it, and leaves the Vector engine to the work that only it can do.
void Transfers::replicate(const Tile& row, const Tile& target, const LoopBox& box)
{
    const Access ones{m_masks.ones(row.dtype), row.dtype, 0, {{partitionCount, 1}, {1, box.partitions()}}};
    LoopList loops = m_emitter.freeLoops(box);
    PerLoop extents = extentsWithin(box, loops, movingLimitOf(m_emitter.target()));
    extents[box.rows.loop] = box.rows.height;
    loops.prepend(box.rows.loop);
    m_emitter.each(TileGrid(box, extents, loops), [&](const LoopBox& part) {
        LoopBox inRow = part.pinned(box.rows.loops());
        inRow.first[box.rows.loop] = box.first[box.rows.loop];
        const Tile psum = m_emitter.allocate(part, DType::Float32, Memory::Psum);
        m_emitter.add(m_wholeProduct, {m_emitter.operand(row, inRow), m_emitter.operand(ones)}, psum, part,
                      Engine::Tensor);
        m_emitter.copy(psum, target, part);
    });
}

void Transfers::transpose(const Tile& source, const Rows& fromRows, const Tile& to, const LoopBox& box)
{
    const DType dtype = transposedTypeOf(source.dtype);
    const LoopBox held = box.across(fromRows);
    Tile from = source;
    if (dtype != source.dtype) {
        from = m_emitter.allocate(held, dtype, Memory::Sbuf, source.column.byStep(m_emitter.freeLoops(held)));
        m_emitter.copy(source, from, held);
    }
    from = m_emitter.withAdjacent(box.rows, from, held);
    from.dtype = carrierOf(dtype);
    const TensorId identity = m_masks.blocks(from.dtype, 1);
    // Squares of up to 128 x 128 gather in a PSUM bank, and one copy empties it.
    LoopList loops = (box.freeLoops() - fromRows.loops()).filter(m_emitter.order());
    const std::int64_t bank = std::max(movingLimitOf(m_emitter.target()) / box.count[fromRows.nested], fromRows.height);
    const std::int64_t along = std::min(box.count[fromRows.loop], bank - bank % fromRows.height);
    PerLoop extents = extentsWithin(box, loops, bank / along);
    extents[fromRows.loop] = along;
    PerLoop square(1);
    extents[box.rows.loop] = square[box.rows.loop] = box.rows.height;
    square[fromRows.loop] = fromRows.height;
    loops.prepend(box.rows.loop);
    loops.append(fromRows.loop);

    m_emitter.each(TileGrid(box, extents, loops), [&](const LoopBox& part) {
        LoopList order = loops;
        order.append(fromRows.nested);
        const Tile psum = m_emitter.allocate(part, DType::Float32, Memory::Psum, part.freeLoops().filter(order));
        m_emitter.each(TileGrid(part, square, loops), [&](const LoopBox& one) {
            const LoopBox turned = one.across(fromRows);
            const std::int64_t size = turned.partitions();
            const std::array inputs{
                m_emitter.operand({identity, from.dtype, 0, {{partitionCount, size}, {1, size}}}),
                m_emitter.operand(from, turned, turned.freeLoops().filter({box.rows.loop, box.rows.nested}))};
            m_emitter.add(m_transpose, inputs, std::array{m_emitter.operand(psum, one, one.freeLoops().filter(order))},
                          Engine::Tensor);
        });
        Tile result = psum;
        result.dtype = isWideInteger(dtype) ? dtype : psum.dtype;
        m_emitter.copy(result, to, part);
    });
}

} // namespace pga::lowering
