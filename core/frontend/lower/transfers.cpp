#include "core/frontend/lower/transfers.h"

#include "core/frontend/lower/tiling.h"

#include <cstdlib>

namespace pga::lowering {
namespace {

/// A DMA with shorter contiguous runs than this, in elements, is worth a transpose.
constexpr std::int64_t shortRun = 32;
/// A transpose of fewer elements than a square of this side gains nothing.
constexpr std::int64_t smallestTranspose = 8;
/// StreamShuffle works within groups of this many partitions.
constexpr std::int64_t quadrant = 32;

/// Whether transposing `loop` onto the partitions would take many matmuls that each move next to nothing.
bool crumbles(const LoopBox& box, Loop loop)
{
    return box.count[loop] * box.rows() < smallestTranspose * smallestTranspose
        && box.count.product(box.freeLoops() - LoopSet::of(loop)) > shortRun;
}

/// The loop of `box` that the DMA should lay across the partitions.
Loop rowLoopFor(const Place& place, const LoopBox& box)
{
    const PerLoop& step = place.address.step;
    const LoopSet free = box.freeLoops() & place.address.loops();
    if (place.pitch != 0 && (step[box.partition] != place.pitch || box.rows() == 1)) {
        for (const Loop loop : free) {
            if (step[loop] == place.pitch && !crumbles(box, loop))
                return loop;
        }
    }
    if (box.rows() == 1 || step[box.partition] == place.pitch)
        return box.partition;

    std::int64_t run = 1;
    Loop widest = Loop::None;
    LoopList loops;
    for (const Loop loop : free)
        loops.push_back(loop);
    loops = place.address.byStep(loops);
    std::ranges::reverse(loops);
    for (const Loop loop : loops) {
        if (std::abs(step[loop]) == run)
            run *= box.count[loop];
        else if (box.count[loop] > box.count[widest])
            widest = loop;
    }
    // Few rows, as with an image's colours, still gain if the other side is long.
    const bool isLarge = box.count[widest] >= smallestTranspose
        && box.count[widest] * box.rows() >= smallestTranspose * smallestTranspose;
    const bool gains = run < shortRun && std::abs(step[box.partition]) == run && isLarge;
    return gains ? widest : box.partition;
}

Access hbmAccessOf(const Place& place, const LoopBox& box, const LoopList& loops)
{
    const std::int64_t rowStep = place.address.step[box.partition];
    Access access{place.tensor, place.dtype, place.address.at(box.first), {}};
    access.pattern.append({box.rows() > 1 ? rowStep : std::max<std::int64_t>(place.pitch, 1), box.rows()});
    if (box.bands() > 1)
        access.pattern.append({rowStep * partitionCount, box.bands()});
    for (const Loop loop : loops)
        access.pattern.append({place.address.step[loop], box.count[loop]});
    return access;
}

/// Everything that an indirect DMA may touch: a pair for each index, and then the window that they move.
Access reachOf(const Place& place, const LoopBox& box, const LoopList& loops, std::span<const Pair> choices)
{
    Access access{place.tensor, place.dtype, place.address.at(box.first), {}};
    for (const Pair& choice : choices)
        access.pattern.append(choice);
    for (const Loop loop : place.address.loops().filter({box.partition}))
        access.pattern.append({place.address.step[loop], box.count[loop]});
    for (const Loop loop : loops)
        access.pattern.append({place.address.step[loop], box.count[loop]});
    joinPairs({&access.pattern}, choices.size());
    return access;
}

/// Cuts `box` into as many whole bands at a time as make one DMA of about `width` elements a partition.
TileGrid bandsOf(const LoopBox& box, std::int64_t width)
{
    PerLoop extents = box.count;
    extents[box.partition] = partitionCount * std::max<std::int64_t>(width / box.count.product(box.freeLoops()), 1);
    return {box, extents, {box.partition}};
}

/// Extents of at most `width` elements in all, filled from the last of `loops` on.
PerLoop extentsWithin(const LoopBox& box, const LoopList& loops, std::int64_t width)
{
    PerLoop extents(1);
    for (std::size_t index = loops.size(); index-- > 0;) {
        extents[loops[index]] = evenExtent(box.count[loops[index]], width);
        width /= extents[loops[index]];
    }
    return extents;
}

} // namespace

Transfers::Transfers(Emitter& emitter)
    : m_emitter(emitter)
    , m_load(emitter.operation("Load"))
    , m_save(emitter.operation("Save"))
    , m_transpose(emitter.operation("Matmult",
                                    {Attribute::number("accumulation_flag", 3), Attribute::flag("is_transpose", true)}))
{
}

Tile Transfers::load(const Place& place, const LoopBox& box)
{
    const Tile tile =
        m_emitter.allocate(box, place.dtype, Memory::Sbuf, place.address.byStep(m_emitter.freeLoops(box)));
    loadInto(tile, place, box);
    return tile;
}

void Transfers::loadInto(const Tile& target, const Place& place, const LoopBox& box)
{
    if (box.rows() > 1 && place.address.step[box.partition] == 0) {
        replicate(load(place, box.pinned(LoopSet::of(box.partition))), target, box);
        return;
    }
    const Loop rows = rowLoopFor(place, box);
    if (rows == box.partition) {
        const LoopList loops = place.address.byStep(m_emitter.freeLoops(box));
        m_emitter.move(m_load, hbmAccessOf(place, box, loops), accessOf(target, box, loops));
        return;
    }
    for (const LoopBox& part : bandsOf(box.across(rows), wideTile / 2)) {
        const LoopList loops = place.address.byStep(m_emitter.freeLoops(part));
        const Tile staged = m_emitter.allocate(part, place.dtype, Memory::Sbuf, loops);
        m_emitter.move(m_load, hbmAccessOf(place, part, loops), accessOf(staged, part, loops));
        transpose(staged, rows, target, part.across(box.partition));
    }
}

void Transfers::save(const Tile& tile, const Place& place, const LoopBox& box)
{
    const Loop rows = rowLoopFor(place, box);
    if (rows == box.partition) {
        const LoopList loops = place.address.byStep(m_emitter.freeLoops(box));
        const std::int64_t width = place.pitch == 0 ? widestTile : widestSave;
        for (const LoopBox& part : TileGrid(box, extentsWithin(box, loops, width), loops)) {
            const LoopList partLoops = part.freeLoops().filter(loops);
            m_emitter.move(m_save, accessOf(tile, part, partLoops), hbmAccessOf(place, part, partLoops));
        }
        return;
    }
    for (const LoopBox& part : bandsOf(box.across(rows), narrowTile)) {
        const LoopList loops = place.address.byStep(m_emitter.freeLoops(part));
        const Tile staged = m_emitter.allocate(part, place.dtype, Memory::Sbuf, loops);
        transpose(tile, box.partition, staged, part);
        m_emitter.move(m_save, accessOf(staged, part, loops), hbmAccessOf(place, part, loops));
    }
}

void Transfers::fill(const Place& place, const LoopBox& box, double value)
{
    for (const LoopBox& part : bandsOf(box.across(rowLoopFor(place, box)), 1))
        m_emitter.fill(hbmAccessOf(place, part, place.address.byStep(m_emitter.freeLoops(part))), value);
}

void Transfers::gatherInto(const Tile& target, const Place& place, const LoopBox& box, const Indirection& indirection)
{
    const LoopList loops = m_emitter.freeLoops(box);
    Access to = accessOf(target, box, loops);
    joinPairs({&to.pattern});
    moveIndirectly(ModuleTables::dmaCopy, reachOf(place, box, loops, indirection.choices), to, indirection);
}

void Transfers::scatter(OperationId operation, const Tile& tile, const Place& place, const LoopBox& box,
                        const Indirection& indirection)
{
    const LoopList loops = m_emitter.freeLoops(box);
    Access from = accessOf(tile, box, loops);
    if (indirection.choices.empty()) {
        m_emitter.move(operation, from, hbmAccessOf(place, box, loops));
        return;
    }
    joinPairs({&from.pattern});
    moveIndirectly(operation, from, reachOf(place, box, loops, indirection.choices), indirection);
}

void Transfers::moveIndirectly(OperationId operation, const Access& from, const Access& to,
                               const Indirection& indirection)
{
    std::vector<Operand> inputs{m_emitter.operand(from)};
    inputs.insert(inputs.end(), indirection.indices.begin(), indirection.indices.end());
    m_emitter.add(operation, inputs, std::array{m_emitter.operand(to)});
}

void Transfers::replicate(const Tile& row, const Tile& target, const LoopBox& box)
{
    std::string mask = "[0";
    for (std::int64_t lane = 1; lane < quadrant; ++lane)
        mask += ",0";
    const OperationId shuffle = m_emitter.operation("StreamShuffle", {{"mask", mask + "]"}});
    const Operand source = m_emitter.operand(row, box.pinned(LoopSet::of(box.partition)));
    for (const LoopBox& part : TileGrid(box, PerLoop(quadrant), {box.partition}))
        m_emitter.add(shuffle, {source}, target, part, Engine::Vector);
}

void Transfers::transpose(const Tile& from, Loop fromRows, const Tile& to, const LoopBox& box)
{
    const TensorId matrix = identity(from.dtype);
    const DType psumType = isFloat(from.dtype) ? DType::Float32 : from.dtype;
    // Blocks of 128 x 128 gather in a PSUM bank, and one copy empties it.
    LoopList loops = (box.freeLoops() - LoopSet::of(fromRows)).filter(m_emitter.freeLoops(box));
    const std::int64_t bank = movingLimit * 4 / std::max<std::int64_t>(sizeOf(psumType), 4);
    const std::int64_t along = std::min(box.count[fromRows], bank);
    PerLoop extents = extentsWithin(box, loops, bank / along);
    extents[fromRows] = along;
    extents[box.partition] = partitionCount;
    PerLoop block(1);
    block[fromRows] = block[box.partition] = partitionCount;
    loops.insert(loops.begin(), box.partition);
    loops.push_back(fromRows);

    for (const LoopBox& part : TileGrid(box, extents, loops)) {
        const Tile psum = m_emitter.allocate(part, psumType, Memory::Psum, part.freeLoops().filter(loops));
        for (const LoopBox& square : TileGrid(part, block, loops)) {
            const std::int64_t size = square.count[fromRows];
            m_emitter.add(m_transpose,
                          {m_emitter.operand({matrix, from.dtype, 0, {{partitionCount, size}, {1, size}}}),
                           m_emitter.operand(from, square.across(fromRows))},
                          psum, square, Engine::Tensor);
        }
        m_emitter.copy(psum, to, part);
    }
}

TensorId Transfers::identity(DType dtype)
{
    const auto [entry, isNew] = m_identities.try_emplace(dtype);
    if (isNew) {
        const std::string name = std::string(identityPrefix).append(nameOf(dtype));
        const TensorId constant =
            m_emitter.addTensor({name, Memory::Hbm, TensorKind::Constant, dtype, partitionCount, partitionCount});
        entry->second = m_emitter.addTensor({.dtype = dtype, .columns = partitionCount});
        const Pattern square{{partitionCount, partitionCount}, {1, partitionCount}};
        m_emitter.move(m_load, {constant, dtype, 0, square}, {entry->second, dtype, 0, square});
    }
    return entry->second;
}

} // namespace pga::lowering
