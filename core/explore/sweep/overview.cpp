#include "core/explore/sweep/overview.h"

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

} // namespace pga
