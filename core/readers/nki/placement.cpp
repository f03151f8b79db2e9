// Say that a kernel gives its eight tiles of 1024 bytes the addresses 0, 1024, 0, 1024 and so on. The even ones become
// one tensor and the odd ones another, so a load into the third waits for the last read of the first. A ninth tile of
// 2048 bytes at address 0 would join all of them into one, in which the odd ones start at byte 1024.

#include "core/readers/nki/placement.h"

#include "core/machine/cost/space.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga::nki {
namespace {

/// Where a tile went.
struct Move {
    TensorId to{};
    Place within{};
};

/// The first of those that overlap grows to hold them all.
IdVector<TensorId, Move> movesFor(IdVector<TensorId, Tensor>& tensors, Places& places)
{
    constexpr std::int64_t widestElement = 4;
    IdVector<TensorId, Move> moves(tensors.size());
    std::ranges::sort(places, {}, [&](const auto& entry) {
        return std::tuple(tensors[entry.first].memory, entry.second.address, entry.first);
    });
    TensorId region;
    Bytes start;
    Bytes end;
    for (const auto& [id, place] : places) {
        const Tensor tile = tensors[id];
        if (!region.valid() || tensors[region].memory != tile.memory || place.address >= end) {
            region = id;
            start = end = Bytes(place.address.value / widestElement * widestElement);
        }
        end = std::max(end, place.address + tile.rowBytes);
        tensors[region].rowBytes = Bytes(roundUp((end - start).value, widestElement));
        tensors[region].rows = std::max(tensors[region].rows, place.partition + tile.rows);
        moves[id] = {region, {place.partition, place.address - start}};
    }
    return moves;
}

void relocate(Operand& access, const Move& move, Bytes oldRow, Module& module)
{
    const std::int64_t size = sizeOf(access.dtype);
    const std::int64_t oldPitch = oldRow.value / size;
    const std::int64_t pitch = module.tensors[move.to].rowBytes.value / size;
    Pattern pattern = module.patternOf(access);
    pattern[0].step = pattern[0].step / oldPitch * pitch;
    access.pattern = module.patterns.intern(pattern);
    access.offset = (access.offset / oldPitch + move.within.partition) * pitch + access.offset % oldPitch
        + move.within.address.value / size;
    access.tensor = move.to;
}

} // namespace

std::pair<TensorId, std::string> misplacedAmong(const Places& places, const Module& module, const Target& target)
{
    for (const auto& [id, place] : places) {
        const Tensor& tile = module.tensors[id];
        const Bytes capacity = capacityOf(tile.memory, target);
        if (place.address < Bytes() || place.address > capacity - tile.rowBytes)
            return {id,
                    fmt::format("{} takes {} bytes from address {} of {}, but {} has {}", module.nameOf(id),
                                tile.rowBytes.value, place.address.value, nameOf(tile.memory), target.name,
                                capacity.value)};
        if (place.partition < 0 || place.partition > partitionCount - tile.rows)
            return {
                id,
                fmt::format("{} takes {} partitions from number {}", module.nameOf(id), tile.rows, place.partition)};
    }
    return {};
}

void joinOverlapping(Module& module, Places places)
{
    if (places.empty())
        return;
    const IdVector<TensorId, Tensor> before = module.tensors;
    const IdVector<TensorId, Move> moves = movesFor(module.tensors, places);
    for (Operand& operand : module.operands) {
        if (operand.isAccess() && moves[operand.tensor].to.valid())
            relocate(operand, moves[operand.tensor], before[operand.tensor].rowBytes, module);
    }
    dropUnusedTensors(module);
}

} // namespace pga::nki
