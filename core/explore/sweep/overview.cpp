#include "core/explore/sweep/overview.h"

#include "core/frontend/load/load.h"

namespace pga {

PartId partNamed(const Overview& overview, const std::string& name)
{
    std::vector<std::string> names;
    for (const PartOutline& part : overview.parts)
        names.push_back(part.name);
    return PartId(indexOfPart(names, name));
}

} // namespace pga
