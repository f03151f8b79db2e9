#include "core/explore/evaluate/overview.h"

#include "core/explore/load/load.h"

#include <algorithm>

namespace pga {

PartId findPart(const Overview& overview, const std::string& name)
{
    const auto found = std::ranges::find(overview.parts, name, &PartOutline::name);
    return found == overview.parts.end() ? PartId() : PartId(static_cast<std::size_t>(found - overview.parts.begin()));
}

PartId partNamed(const Overview& overview, const std::string& name)
{
    std::vector<std::string> names;
    for (const PartOutline& part : overview.parts)
        names.push_back(part.name);
    return PartId(indexOfPart(names, name));
}

std::optional<double> shareOf(PartId part, const Score& score)
{
    if (!score.feasible() || score.cycles < Cycles())
        return std::nullopt;
    return ratio(score.cyclesOfPart(part.value), std::max(score.cycles, Cycles(1)));
}

std::vector<PartId> costliestParts(const Overview& overview, const Score& score)
{
    std::vector<PartId> order;
    for (const PartId id : overview.parts.ids())
        order.push_back(id);
    std::ranges::stable_sort(order, std::greater(), [&](PartId id) { return shareOf(id, score); });
    return order;
}

} // namespace pga
