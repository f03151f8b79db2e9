#pragma once

#include "core/passes/profile/timetable.h"

namespace pga {

/// A residency with the addresses [begin, end).
struct Tenant {
    Life life;
    std::int32_t begin = 0;
    std::int32_t end = 0;
    ResidencyId id;
};

/// Who has which addresses of one memory, and when. Time is cut into periods, and each lists those that live in it by
/// address, so that a search sees only the neighbours.
class FloorPlan {
public:
    /// An empty one, for these residencies.
    FloorPlan(std::span<const ResidencyId> byBirth, const IdVector<ResidencyId, Life>& lives);

    /// It may lie past the end of the memory.
    std::int64_t lowestGap(Life life, std::int64_t size);
    /// Each once. Valid until the next call.
    std::span<const Tenant> tenantsDuring(Life life);

    void add(const Tenant& tenant);
    void remove(const Tenant& tenant);

private:
    using PeriodId = Id<struct PeriodTag>;

    struct Period {
        Cycles from{};
        std::vector<Tenant> tenants{};
    };

    /// The first, and the one after the last.
    std::pair<PeriodId, PeriodId> periodsOf(Life life) const;

    IdVector<PeriodId, Period> m_periods;
    std::vector<std::span<const Tenant>> m_unseen; // Of each period that a search is in.
    std::vector<Tenant> m_found;
};

} // namespace pga
