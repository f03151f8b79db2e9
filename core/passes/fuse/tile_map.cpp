#include "core/passes/fuse/tile_map.h"

#include "core/base/analysis/copy_shape.h"

namespace pga {
namespace {

/// The engines take a partition pair and four free ones.
constexpr std::size_t maxEnginePairs = 5;

/// Sorts by descending step in `leading`, and moves the pairs of `following` along.
void sortTogether(Pattern& leading, Pattern& following)
{
    for (std::size_t sorted = 1; sorted < leading.size(); ++sorted) {
        for (std::size_t at = sorted; at > 0 && leading[at].step > leading[at - 1].step; --at) {
            std::swap(leading[at], leading[at - 1]);
            std::swap(following[at], following[at - 1]);
        }
    }
}

/// For sorted pairs: each step clears all that the pairs inside it reach.
bool isNested(const Pattern& pairs)
{
    std::int64_t reach = 0;
    for (std::size_t index = pairs.size(); index-- > 0;) {
        if (pairs[index].step <= reach)
            return false;
        reach += pairs[index].step * (pairs[index].count - 1);
    }
    return true;
}

} // namespace

std::optional<TileMap> TileMap::of(const Module& module, const Operand& inTile, const Operand& inPiece)
{
    if (!staysInPartitions(module, inTile, inPiece))
        return std::nullopt;
    const std::optional<CopyShape> shape = copyShapeOf(module.patternOf(inTile), module.patternOf(inPiece));
    if (!shape)
        return std::nullopt;
    TileMap map;
    const std::int64_t partitions = module.patternOf(inTile)[0].count;
    for (std::size_t index = partitions > 1 ? 1 : 0; index < shape->from.size(); ++index) {
        map.m_tile.append(shape->from[index]);
        map.m_piece.append(shape->to[index]);
    }
    sortTogether(map.m_tile, map.m_piece);
    map.m_tilePitch = pitchOf(module, inTile);
    map.m_piecePitch = pitchOf(module, inPiece);
    map.m_partitions = {inTile.offset / map.m_tilePitch, inTile.offset / map.m_tilePitch + partitions};
    map.m_tileColumn = inTile.offset % map.m_tilePitch;
    map.m_pieceColumn = inPiece.offset % map.m_piecePitch;
    return isNested(map.m_tile) ? std::optional(map) : std::nullopt;
}

bool TileMap::isOneToOne() const
{
    Pattern piece = m_piece;
    Pattern tile = m_tile;
    sortTogether(piece, tile);
    return isNested(piece);
}

std::optional<Address> TileMap::map(const Address& inTile, bool mayAddPairs) const
{
    if (std::optional<Address> mapped = mapPairs(inTile); mapped || !mayAddPairs)
        return mapped;
    const Address cut = cutAtRowEnds(inTile);
    return cut.pattern.size() <= maxEnginePairs ? mapPairs(cut) : std::nullopt;
}

/// Writes the start and each step as digits in the copy's dimensions. The map is linear as long as no digit carries.
std::optional<Address> TileMap::mapPairs(const Address& inTile) const
{
    std::array<Interval, Pattern::maxPairs> digits{};
    bool isExact = true;
    const auto translate = [&](std::int64_t distance, std::int64_t lowestMultiple, std::int64_t highestMultiple) {
        std::int64_t inPiece = 0;
        for (std::size_t index = 0; index < m_tile.size(); ++index) {
            const std::int64_t digit = distance / m_tile[index].step;
            distance -= digit * m_tile[index].step;
            inPiece += digit * m_piece[index].step;
            digits[index].begin += std::min(digit * lowestMultiple, digit * highestMultiple);
            digits[index].end += std::max(digit * lowestMultiple, digit * highestMultiple);
        }
        isExact = isExact && distance == 0;
        return inPiece;
    };

    const std::int64_t partition = inTile.offset / m_tilePitch;
    Interval partitions{partition, partition + 1};
    Address result{
        partition * m_piecePitch + m_pieceColumn + translate(inTile.offset % m_tilePitch - m_tileColumn, 1, 1), {}};
    for (const auto& [step, count] : inTile.pattern) {
        if (count == 1) {
            result.pattern.append({result.pattern.empty() ? m_piecePitch : 1, 1});
        } else if (step % m_tilePitch == 0) {
            (step < 0 ? partitions.begin : partitions.end) += step / m_tilePitch * (count - 1);
            result.pattern.append({step / m_tilePitch * m_piecePitch, count});
        } else {
            const std::int64_t mapped = translate(step, 0, count - 1);
            // A step of 0 in front would read as a broadcast over partitions.
            isExact = isExact && (mapped != 0 || (!result.pattern.empty() && inTile.pattern[0].count > 1));
            result.pattern.append({mapped, count});
        }
    }
    for (std::size_t index = 0; index < m_tile.size(); ++index)
        isExact = isExact && digits[index].begin >= 0 && digits[index].end < m_tile[index].count;
    return isExact && m_partitions.contains(partitions) ? std::optional(result) : std::nullopt;
}

Address TileMap::cutAtRowEnds(const Address& inTile) const
{
    Address result{inTile.offset, {inTile.pattern[0]}};
    for (Pair pair : inTile.pattern.freePairs()) {
        for (const Pair& row : m_tile) {
            const bool divides = pair.step > 0 && row.step > pair.step && row.step % pair.step == 0;
            const std::int64_t perRow = divides ? row.step / pair.step : 0;
            if (divides && pair.count > perRow && pair.count % perRow == 0 && result.pattern.size() < maxEnginePairs) {
                result.pattern.append({row.step, pair.count / perRow});
                pair.count = perRow;
            }
        }
        if (result.pattern.size() <= maxEnginePairs)
            result.pattern.append(pair);
    }
    return result;
}

} // namespace pga
