#include "core/lower/emit/router.h"

#include "core/base/support/fingerprint.h"
#include "core/lower/emit/tiling.h"

#include <cstdlib>

namespace pga::lowering {
namespace {

constexpr std::size_t maxRouteLoops = 3;
/// A transfer is one of many in its layer, so its stages overlap those of others.
constexpr std::int64_t manyTransfers = 16;

std::vector<Rows> routesFor(const Place& place, const LoopBox& box, const LoopList& loops)
{
    std::vector<Rows> routes{box.rows};
    if (const std::optional<Rows> own = rowsOf(place, box))
        routes.push_back(*own);
    if (place.storage.isBetweenLayers() || box.partitions() == 1)
        return routes;
    LoopList longest = place.address.loops().filter(loops);
    std::ranges::stable_sort(longest, std::greater(), [&](Loop loop) { return box.count[loop]; });
    longest.truncate(maxRouteLoops);
    for (const Loop loop : longest) {
        routes.push_back({loop});
        for (const Loop inner : longest) {
            if (box.count[inner] <= enoughRows
                && std::abs(place.address.step[inner]) < std::abs(place.address.step[loop]))
                routes.push_back(Rows::nesting(loop, inner, box.count[inner]));
        }
    }
    return routes;
}

} // namespace

std::optional<Rows> rowsOf(const Place& place, const LoopBox& box)
{
    if (place.storage.pitch == 0 || (box.partitions() > 1 && followsRows(place, box)))
        return std::nullopt;
    for (const Loop loop : box.freeLoops()) {
        if (place.address.step[loop] != place.storage.pitch)
            continue;
        for (const Loop outer : box.freeLoops()) {
            if (place.address.step[outer] == place.storage.pitch * box.count[loop] && box.count[loop] <= enoughRows)
                return Rows::nesting(outer, loop, box.count[loop]);
        }
        return Rows{loop};
    }
    return std::nullopt;
}

Router::Router(const Target& target)
    : m_pricer(target)
    , m_transfers(m_pricer, *this)
{
}

Rows Router::route(const Place& place, const LoopBox& box, DType dtype, bool loads)
{
    if (box.freeLoops().empty() || (box.partitions() > 1 && place.storage.isBetweenLayers() && followsRows(place, box)))
        return box.rows;
    std::uint64_t key = 0;
    const auto mix = [&](auto... values) { ((key = mixInto(key, static_cast<std::uint64_t>(values))), ...); };
    mix(loads, dtype, place.storage.dtype, place.storage.pitch, place.storage.isGiven, place.storage.isFixed,
        box.rows.loop, box.rows.nested, box.rows.height);
    for (const Loop loop : box.freeLoops() | box.rows.loops())
        mix(loop, box.count[loop], place.address.step[loop]);
    const auto [entry, isNew] = m_routes.try_emplace(key);
    if (isNew) {
        // The answer has to hold for every box of this shape, wherever it lies.
        Place anywhere{.storage = place.storage};
        for (const Loop loop : box.freeLoops() | box.rows.loops())
            anywhere.address.step[loop] = place.address.step[loop];
        entry->second = cheapestRoute(anywhere, {.count = box.count, .rows = box.rows}, dtype, loads);
    }
    return entry->second;
}

Rows Router::cheapestRoute(const Place& place, const LoopBox& box, DType dtype, bool loads)
{
    m_pricer.setOrder(place.address.byStep((box.freeLoops() | box.rows.loops()).list()));
    const std::vector<Rows> routes = routesFor(place, box, m_pricer.freeLoops(box));
    return std::ranges::min(routes, {}, [&](const Rows& route) {
        m_pricer.weighed(manyTransfers, [&] {
            if (loads)
                m_transfers.loadVia(route, place, box, dtype);
            else
                m_transfers.saveVia(route, m_pricer.allocate(box, dtype), place, box);
        });
        const Price price = m_pricer.takePrice();
        return std::pair(price.largestTile() > largestTileOf(m_pricer.target()), price.time(manyTransfers));
    });
}

} // namespace pga::lowering
