#include "core/lower/emit/place.h"

#include "core/lower/emit/tiling.h"

#include <cstdlib>

namespace pga::lowering {
namespace {

/// The sixteenths of SBUF past which a piece would hardly be kept there.
constexpr std::int64_t pieceShare = 4;
/// A gap is loaded only if that takes at most this many times the room.
constexpr std::int64_t maxGapFactor = 4;

LoopList innermostFirst(const Affine& address, const LoopBox& box)
{
    LoopList loops = address.byStep((box.freeLoops() & address.loops()).list());
    std::ranges::reverse(loops);
    return loops;
}

} // namespace

Access accessOf(const Place& place, const LoopBox& box, const LoopList& loops)
{
    const PerLoop& step = place.address.step;
    const auto [loop, nested, height] = box.rows;
    Access access{place.tensor, place.storage.dtype, place.address.at(box.first), {}};
    if (box.partitions() == 1) {
        access.pattern.append({std::max<std::int64_t>(place.storage.pitch, 1), 1});
    } else if (box.count[nested] == 1) {
        access.pattern.append({step[loop], box.partitions()});
    } else if (box.bandSteps() == 1 || step[loop] == step[nested] * box.count[nested]) {
        access.pattern.append({step[nested], box.partitions()});
    } else {
        access.above = {step[loop], box.bandSteps()};
        access.pattern.append({step[nested], box.count[nested]});
    }
    if (box.bands() > 1)
        access.pattern.append({step[loop] * height, box.bands()});
    for (const Loop free : loops)
        access.pattern.append({step[free], box.count[free]});
    return access;
}

bool followsRows(const Place& place, const LoopBox& box)
{
    const Access access = accessOf(place, box, {});
    return access.pattern[0].step == place.storage.pitch && access.above.count == 1;
}

bool followsRowsByStep(const Place& place, const LoopBox& box)
{
    const Access access = accessOf(place, box, {});
    return place.storage.pitch != 0 && access.pattern[0].step == place.storage.pitch && access.above.count > 1;
}

Transfer transferOf(const Place& place, const LoopBox& box, Direction direction, const Target& target)
{
    if (place.storage.isFixed || !place.storage.isBetweenLayers() || followsRowsByStep(place, box))
        return Transfer::Certain;
    // The layer at the other end is unlikely to want the same nested rows.
    if (place.storage.isOpen)
        return followsRows(place, box) && box.rows.nested == Loop::None ? Transfer::Avoidable : Transfer::Doubtful;
    if (!followsRows(place, box) || isScattered(place.address, place.storage, box)
        || spanOf(place.address, place.storage, box) * box.bands() > shareOfSbuf(target, pieceShare))
        return Transfer::Obstructive;
    const auto isWholeBands = [&](std::int64_t distance) {
        return std::abs(distance) / place.storage.pitch % partitionCount == 0;
    };
    // A piece starts where a write does. If that is inside a band, no other access finds its partitions there.
    if (direction == Direction::FromChip && !isWholeBands(place.address.at(box.first) - place.address.offset))
        return Transfer::Obstructive;
    bool isAligned = isWholeBands(place.address.at(box.first));
    for (const Loop loop : place.address.loops() - box.rows.loops())
        isAligned = isAligned && isWholeBands(place.address.step[loop]);
    const bool fillsBands = box.bands() == 1 || box.partitions() == partitionCount;
    return isAligned && fillsBands ? Transfer::Avoidable : Transfer::Certain;
}

std::int64_t copiesOf(const Place& place, const LoopBox& box)
{
    std::int64_t copies = 1;
    for (const Loop loop : place.storage.isBetweenLayers() && followsRows(place, box) ? box.freeLoops() : LoopSet())
        copies *= std::abs(place.address.step[loop]) / place.storage.pitch % partitionCount == 0 ? 1 : box.count[loop];
    return copies;
}

Place suitedTo(Place place, const LoopBox& box)
{
    Affine address;
    std::int64_t step = 1;
    for (const Loop loop : innermostFirst(place.address, box))
        address.step[loop] = std::exchange(step, step * box.count[loop]);
    place.storage.pitch = step;
    for (const Loop loop : (place.address.loops()).filter({box.rows.nested, box.rows.loop}))
        address.step[loop] = std::exchange(step, step * box.count[loop]);
    place.address = address;
    return place;
}

Cover coverOf(const Place& place, const LoopBox& box, const Target& target)
{
    const std::int64_t size = sizeOf(place.storage.dtype);
    const bool hasRoom = box.width() * size * maxGapFactor <= target.sbufBytes.value / 4;
    bool mayLoadGap = hasRoom && place.choices.empty();
    Cover cover{.runs = {{1, 1}}};
    for (const Loop loop : innermostFirst(place.address, box)) {
        const std::int64_t step = place.address.step[loop];
        const std::int64_t distance = std::abs(step);
        const Pair run = cover.runs.back();
        const bool staysInRow = place.storage.pitch == 0 || distance < place.storage.pitch;
        const bool touches = distance % run.step == 0 && distance / run.step <= run.count;
        const bool isNear = mayLoadGap && run.step == 1 && distance * size <= target.dmaShortestRun.value
            && distance <= maxGapFactor * run.count;
        if (!staysInRow || !(touches || isNear)) {
            cover.width *= run.count;
            cover.runs.push_back({distance, 1});
        }
        mayLoadGap = mayLoadGap && touches;
        Pair& joined = cover.runs.back();
        const std::int64_t reach = distance / joined.step * (box.count[loop] - 1);
        joined.count += reach;
        cover.column.step[loop] = step / joined.step * cover.width;
        cover.column.offset += step < 0 ? reach * cover.width : 0;
        cover.start -= step < 0 ? reach * joined.step : 0;
    }
    cover.width *= cover.runs.back().count;
    cover.column.offset -= Affine{0, cover.column.step}.at(box.first);
    std::erase_if(cover.runs, [](Pair run) { return run.count == 1; });
    std::ranges::reverse(cover.runs);
    return cover;
}

} // namespace pga::lowering
