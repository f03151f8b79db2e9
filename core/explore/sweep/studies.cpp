#include "core/explore/sweep/studies.h"

#include "core/explore/sweep/combination.h"

namespace pga {

Cell Studies::combine(const IdVector<PartId, Cell>& cells) const
{
    if (isUncut())
        return cells[PartId(0)];
    Combination all;
    for (const PartId id : ids()) {
        const PartRole& role = m_parts->parts[id.value].role;
        Cell cell = cells[id];
        // The part's own inputs and outputs are among what the model holds.
        const Bytes scratch = std::max(cell.score.peakHbm - (*this)[id].residentHbm(), Bytes());
        constexpr std::int64_t mostCounted = std::int64_t{1} << 60;
        cell.score.peakHbm = Bytes(
            std::min(saturatingSum(role.hbmHeld.value, saturatingProduct(scratch.value, role.slices)), mostCounted));
        all.add("part " + role.name, cell, role.repeats);
    }
    return all.sum(m_parts->totals->ioBytes);
}

} // namespace pga
