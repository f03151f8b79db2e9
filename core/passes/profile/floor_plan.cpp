#include "core/passes/profile/floor_plan.h"

namespace pga {

/// A period has a few more births than it takes over from the one before, so that few tenants lie in many periods.
FloorPlan::FloorPlan(std::span<const ResidencyId> byBirth, const IdVector<ResidencyId, Life>& lives)
{
    constexpr std::size_t fewestBirths = 32;
    m_periods.add({});
    std::vector<Cycles> ends;
    std::size_t takenOver = 0;
    for (const ResidencyId id : byBirth) {
        if (ends.size() >= 2 * takenOver + fewestBirths) {
            m_periods.add({.from = lives[id].from});
            std::erase_if(ends, [&](Cycles end) { return end <= lives[id].from; });
            takenOver = ends.size();
        }
        ends.push_back(lives[id].until);
    }
}

/// Goes round the periods, each raising the address past its own tenants, until none has to.
std::int64_t FloorPlan::lowestGap(Life life, std::int64_t size)
{
    const auto [first, end] = periodsOf(life);
    m_unseen.clear();
    for (const PeriodId id : idRange<PeriodId>(first.value, end.value))
        m_unseen.emplace_back(m_periods[id].tenants);
    std::int64_t address = 0;
    for (std::size_t index = 0, agreeing = 0; agreeing < m_unseen.size(); index = (index + 1) % m_unseen.size()) {
        const std::span<const Tenant> tenants = m_unseen[index];
        const std::int64_t before = address;
        std::size_t seen = 0;
        for (; seen < tenants.size() && tenants[seen].begin < address + size; ++seen)
            address = std::max<std::int64_t>(address, tenants[seen].life.overlaps(life) ? tenants[seen].end : 0);
        m_unseen[index] = tenants.subspan(seen);
        agreeing = address == before ? agreeing + 1 : 1;
    }
    return address;
}

std::span<const Tenant> FloorPlan::tenantsDuring(Life life)
{
    const auto [first, end] = periodsOf(life);
    m_found.clear();
    for (const PeriodId id : idRange<PeriodId>(first.value, end.value)) {
        const Cycles newSince = id == first ? Cycles() : m_periods[id].from;
        std::ranges::copy_if(m_periods[id].tenants, std::back_inserter(m_found), [&](const Tenant& tenant) {
            return tenant.life.from >= newSince && tenant.life.overlaps(life);
        });
    }
    return m_found;
}

void FloorPlan::add(const Tenant& tenant)
{
    const auto [first, end] = periodsOf(tenant.life);
    for (const PeriodId id : idRange<PeriodId>(first.value, end.value)) {
        std::vector<Tenant>& tenants = m_periods[id].tenants;
        tenants.insert(std::ranges::upper_bound(tenants, tenant.begin, {}, &Tenant::begin), tenant);
    }
}

void FloorPlan::remove(const Tenant& tenant)
{
    const auto [first, end] = periodsOf(tenant.life);
    for (const PeriodId id : idRange<PeriodId>(first.value, end.value))
        m_periods[id].tenants.erase(std::ranges::find(m_periods[id].tenants, tenant.id, &Tenant::id));
}

std::pair<FloorPlan::PeriodId, FloorPlan::PeriodId> FloorPlan::periodsOf(Life life) const
{
    const auto second = std::ranges::upper_bound(m_periods, life.from, {}, &Period::from);
    const auto end =
        std::find_if(second, m_periods.end(), [&](const Period& period) { return period.from >= life.until; });
    return {PeriodId(static_cast<std::size_t>(second - m_periods.begin()) - 1),
            PeriodId(static_cast<std::size_t>(end - m_periods.begin()))};
}

} // namespace pga
