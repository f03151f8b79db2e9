#pragma once

#include "core/lower/emit/transfers.h"

#include <unordered_map>

namespace pga::lowering {

/// The free loop of `box` that walks the rows of its buffer, if the box's own rows do not.
std::optional<Rows> rowsOf(const Place& place, const LoopBox& box);

/// Finds the cheapest route for a transfer, by pricing each that is worth a try. It remembers the answer for each
/// shape.
class Router {
public:
    explicit Router(const Target& target);

    Rows routeToChip(const Place& place, const LoopBox& box, DType dtype) { return route(place, box, dtype, true); }
    Rows routeFromChip(const Place& place, const LoopBox& box, DType dtype) { return route(place, box, dtype, false); }

private:
    Rows route(const Place& place, const LoopBox& box, DType dtype, bool loads);
    Rows cheapestRoute(const Place& place, const LoopBox& box, DType dtype, bool loads);

    Emitter m_pricer;
    Transfers m_transfers;
    std::unordered_map<std::uint64_t, Rows> m_routes;
};

} // namespace pga::lowering
