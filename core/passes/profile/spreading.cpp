// Tight packing hands the address that was freed last to the next tensor, whose load must then wait for the instruction
// just before it. Spreading moves tensors to space that has been free for longer. Tiles T0, T1 and T2 that all had
// address 0 go to 0, 1 and 2, so that T2 can load while T0 is still in use.

#include "core/passes/profile/spreading.h"

#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/passes/profile/address_map.h"

namespace pga {
namespace {

/// Going backwards through the program, keeps the records of a value: the births that exceed all before them.
class RunningMaximum {
public:
    void prepend(InstructionId birth, std::int64_t value)
    {
        while (!m_records.empty() && m_records.back().second <= value)
            m_records.pop_back();
        m_records.emplace_back(birth, value);
    }

    /// Over the births up to and including `last`.
    std::int64_t until(InstructionId last, std::int64_t ifNone) const
    {
        const auto found =
            std::ranges::partition_point(m_records, [&](const auto& record) { return record.first > last; });
        return found == m_records.end() ? ifNone : found->second;
    }

private:
    std::vector<std::pair<InstructionId, std::int64_t>> m_records;
};

/// For each residency, a range that no residency born during its life has its tight place in.
IdVector<ResidencyId, Interval> unreservedRanges(const Module& module, const Placement& placement, const Target& target)
{
    struct Reservations {
        RunningMaximum bottomEnds;
        RunningMaximum negatedTopBegins;
    };
    Reservations sbuf;
    Reservations psum;
    IdVector<ResidencyId, Interval> ranges(placement.residencies.size());
    for (std::size_t index = ranges.size(); index-- > 0;) {
        const ResidencyId id(index);
        const Residency& residency = placement.residencies[id];
        const Memory memory = module.tensors[residency.tensor].memory;
        Reservations& reserved = memory == Memory::Psum ? psum : sbuf;
        ranges[id] = {reserved.bottomEnds.until(residency.last, 0),
                      -reserved.negatedTopBegins.until(residency.last, -capacityOf(memory, target).value)};
        if (placement.packedAtTop.contains(id))
            reserved.negatedTopBegins.prepend(residency.first, -rangeOf(residency).begin);
        else
            reserved.bottomEnds.prepend(residency.first, rangeOf(residency).end);
    }
    return ranges;
}

/// Hands out one memory round-robin, so that the space ahead of the cursor is what was freed longest ago.
class Ring {
public:
    Ring(Bytes capacity, IdVector<ResidencyId, Residency>& residencies)
        : m_map(capacity)
        , m_residencies(residencies)
    {
    }

    void place(ResidencyId id, Interval allowed, Lists<ResidencyId, ResidencyId>& predecessors)
    {
        Residency& residency = m_residencies[id];
        const std::int64_t size = residency.size.value;
        std::optional<std::int64_t> found = findFree(residency, allowed.intersection({m_cursor, allowed.end}));
        if (!found)
            found = findFree(residency, allowed.intersection({0, m_cursor + size}));
        if (found && freeSince({*found, *found + size}) <= freeSince(rangeOf(residency))) {
            residency.address = Bytes(*found);
            m_cursor = *found + size;
        }
        forEachTenant(rangeOf(residency), [&](ResidencyId tenant) {
            ensure(m_residencies[tenant].last < residency.first,
                   "a residency takes over only addresses that were given up");
            predecessors.append(tenant);
        });
        predecessors.closeList();
        m_map.assign(rangeOf(residency), id);
    }

private:
    std::optional<std::int64_t> findFree(const Residency& residency, Interval within) const
    {
        if (within.length() < residency.size.value)
            return std::nullopt;
        for (std::size_t segment = m_map.segmentAt(within.begin); within.length() >= residency.size.value; ++segment) {
            const ResidencyId tenant = m_map.tenantOf(segment);
            if (tenant.valid() && m_residencies[tenant].last >= residency.first)
                within.begin = m_map.rangeOf(segment).end;
            else if (m_map.rangeOf(segment).end - within.begin >= residency.size.value)
                return within.begin;
        }
        return std::nullopt;
    }

    template <typename Visit>
    void forEachTenant(Interval range, const Visit& visit) const
    {
        for (std::size_t segment = m_map.segmentAt(range.begin);
             segment < m_map.size() && m_map.rangeOf(segment).begin < range.end; ++segment) {
            if (m_map.tenantOf(segment).valid())
                visit(m_map.tenantOf(segment));
        }
    }

    /// The last instruction that used the range, or -1.
    std::int64_t freeSince(Interval range) const
    {
        std::int64_t latest = -1;
        forEachTenant(range, [&](ResidencyId tenant) {
            latest = std::max<std::int64_t>(latest, m_residencies[tenant].last.value);
        });
        return latest;
    }

    AddressMap m_map; // Each address keeps its latest tenant, alive or not.
    IdVector<ResidencyId, Residency>& m_residencies;
    std::int64_t m_cursor = 0;
};

} // namespace

Lists<ResidencyId, ResidencyId> spread(const Module& module, Placement& placement, const Target& target,
                                       const std::stop_token& stop)
{
    const IdVector<ResidencyId, Interval> allowed = unreservedRanges(module, placement, target);
    Ring sbuf(capacityOf(Memory::Sbuf, target), placement.residencies);
    Ring psum(capacityOf(Memory::Psum, target), placement.residencies);
    Lists<ResidencyId, ResidencyId> predecessors;
    predecessors.reserve(allowed.size(), allowed.size() * 2);
    for (const ResidencyId id : allowed.ids()) {
        throwIfStopped(stop);
        const bool isPsum = module.tensors[placement.residencies[id].tensor].memory == Memory::Psum;
        (isPsum ? psum : sbuf).place(id, allowed[id], predecessors);
    }
    return predecessors;
}

} // namespace pga
