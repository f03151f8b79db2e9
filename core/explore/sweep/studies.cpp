#include "core/explore/sweep/studies.h"

#include "core/explore/sweep/combination.h"

namespace pga {

Cell Studies::combine(const IdVector<PartId, Cell>& cells) const
{
    if (!isByParts())
        return cells[PartId(0)];
    Combination all;
    for (const PartId id : ids())
        all.add("part " + m_byParts->parts[id].name, cells[id], m_byParts->parts[id].repeats);
    return all.sum(m_byParts->stats.ioBytes);
}

} // namespace pga
