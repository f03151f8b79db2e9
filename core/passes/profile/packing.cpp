// Each residency is a rectangle whose width in time is fixed, and which can only slide up and down. The largest go
// first, each to the lowest address that is free for its whole life, and the small ones then fill the gaps. One that
// finds no gap takes the place where it displaces least, and those that it displaced look again. Displacing the same
// one again costs more each time, which keeps the search from going in circles.
//
// Say that a memory of 10 has A (size 4) at 0, and B (4) at 4 because it meets A. C (3) meets B but not A, and goes to
// 0. D (3) meets B and C, and finds only gaps of 1 and 2. If it displaces B, that moves up to 6, and all fit.

#include "core/passes/profile/packing.h"

#include "core/base/support/stop.h"
#include "core/passes/profile/floor_plan.h"

#include <bit>
#include <numeric>

namespace pga {
namespace {

constexpr int mostForced = 63; // Keeps costs inside 64 bits.

class Packer {
public:
    Packer(Residencies& residencies, const IdVector<ResidencyId, Life>& lives, std::span<const ResidencyId> byBirth,
           Bytes capacity, std::size_t mostMoves)
        : m_residencies(residencies)
        , m_lives(lives)
        , m_capacity(capacity.value)
        , m_mostMoves(mostMoves)
        , m_floor(byBirth, lives)
        , m_forced(residencies.size())
        , m_costs(residencies.size())
    {
    }

    /// Places one, and all that this displaces.
    bool place(ResidencyId newcomer, const std::stop_token& stop)
    {
        m_homeless.assign(1, newcomer);
        for (std::size_t moves = 0; !m_homeless.empty();) {
            throwIfStopped(stop);
            const auto largest =
                std::ranges::max_element(m_homeless, {}, [&](ResidencyId id) { return m_residencies[id].size; });
            const ResidencyId id = *largest;
            m_homeless.erase(largest);
            const std::int64_t size = m_residencies[id].size.value;
            std::int64_t address = m_floor.lowestGap(m_lives[id], size);
            if (address + size > m_capacity) {
                if (++moves > m_mostMoves)
                    return false;
                m_forced[id] = std::min(m_forced[id] + 1, mostForced);
                address = clearCheapestPlace(m_lives[id], size);
            }
            m_residencies[id].address = Bytes(address);
            m_costs[id] = costOfDisplacing(id);
            m_floor.add(
                {m_lives[id], static_cast<std::int32_t>(address), static_cast<std::int32_t>(address + size), id});
        }
        return true;
    }

    /// How many tenants the last one to displace any had to choose among.
    std::size_t lastCrowd() const { return m_lastCrowd; }

private:
    /// From this address on, a place costs so much more.
    struct Step {
        std::int64_t address = 0;
        std::int64_t cost = 0;
    };

    /// Large and long-lived tenants are the hardest to house again. It grows about as the square root of the life.
    std::int64_t costOfDisplacing(ResidencyId id) const
    {
        constexpr std::int64_t sizeSteps = 1 << 14;
        const std::int64_t size = 1 + m_residencies[id].size.value * sizeSteps / m_capacity;
        const std::int64_t forced = m_forced[id] + 1;
        const auto lifeBits = std::bit_width(static_cast<std::uint64_t>((m_lives[id].until - m_lives[id].from).value));
        return (size * forced * forced) << (lifeBits / 2);
    }

    /// By digits, which for hundreds of tenants is several times quicker than comparing. Steps lie about evenly,
    /// so unless they are many the top digit leaves each near its place, and inserting does the rest.
    void sortSteps()
    {
        constexpr unsigned digitBits = 9;
        constexpr std::size_t digits = 1U << digitBits;
        constexpr std::size_t many = 4096;
        const auto bits = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(m_capacity)));
        m_sorted.resize(m_steps.size());
        for (unsigned shift = m_steps.size() < many && bits > digitBits ? bits - digitBits : 0;
             m_capacity >> shift != 0; shift += digitBits) {
            const auto digitOf = [&](const Step& step) {
                return static_cast<std::size_t>(step.address >> shift) % digits;
            };
            std::array<std::uint32_t, digits> places{};
            for (const Step& step : m_steps)
                ++places[digitOf(step)];
            std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
            for (const Step& step : m_steps)
                m_sorted[places[digitOf(step)]++] = step;
            m_steps.swap(m_sorted);
        }
        for (std::size_t index = 1; index < m_steps.size(); ++index) {
            const Step step = m_steps[index];
            std::size_t place = index;
            for (; place > 0 && m_steps[place - 1].address > step.address; --place)
                m_steps[place] = m_steps[place - 1];
            m_steps[place] = step;
        }
    }

    std::int64_t cheapestPlaceAmong(std::span<const Tenant> tenants, std::int64_t size)
    {
        m_steps.assign(1, {});
        for (const Tenant& tenant : tenants) {
            m_steps.push_back({std::max<std::int64_t>(tenant.begin - size + 1, 0), m_costs[tenant.id]});
            if (tenant.end + size <= m_capacity)
                m_steps.push_back({tenant.end, -m_costs[tenant.id]});
        }
        sortSteps();
        std::int64_t best = 0;
        std::int64_t least = std::numeric_limits<std::int64_t>::max();
        std::int64_t cost = 0;
        for (auto step = m_steps.begin(); step != m_steps.end() && step->address + size <= m_capacity;) {
            const std::int64_t address = step->address;
            for (; step != m_steps.end() && step->address == address; ++step)
                cost += step->cost;
            if (cost < least) {
                least = cost;
                best = address;
            }
        }
        return best;
    }

    std::int64_t clearCheapestPlace(Life life, std::int64_t size)
    {
        const std::span<const Tenant> tenants = m_floor.tenantsDuring(life);
        m_lastCrowd = tenants.size();
        const std::int64_t best = cheapestPlaceAmong(tenants, size);
        for (const Tenant& tenant : tenants) {
            if (tenant.begin < best + size && best < tenant.end) {
                m_floor.remove(tenant);
                m_homeless.push_back(tenant.id);
            }
        }
        return best;
    }

    Residencies& m_residencies;
    const IdVector<ResidencyId, Life>& m_lives;
    std::int64_t m_capacity;
    std::size_t m_mostMoves; // To house one newcomer.
    std::size_t m_lastCrowd = 0;
    FloorPlan m_floor;
    IdVector<ResidencyId, int> m_forced; // How often each has had to displace others.
    std::vector<ResidencyId> m_homeless;
    IdVector<ResidencyId, std::int64_t> m_costs; // Of displacing each one that has a place.
    std::vector<Step> m_steps;
    std::vector<Step> m_sorted;
};

/// First those that outlive `manyBirths` others, the longest first, since late in the day no gap is that long. Then the
/// rest by size, and equal ones by birth: if all are equal, that order never fails.
void sortHardestFirst(std::vector<ResidencyId>& byBirth, const Residencies& residencies,
                      const IdVector<ResidencyId, Life>& lives, std::size_t manyBirths)
{
    std::vector<ResidencyId> longLived;
    std::vector<ResidencyId> others;
    for (std::size_t index = 0; index < byBirth.size(); ++index) {
        const bool outlivesMany = index + manyBirths < byBirth.size()
            && lives[byBirth[index + manyBirths]].from < lives[byBirth[index]].until;
        (outlivesMany ? longLived : others).push_back(byBirth[index]);
    }
    std::ranges::stable_sort(longLived, std::greater(),
                             [&](ResidencyId id) { return lives[id].until - lives[id].from; });
    std::ranges::stable_sort(others, std::greater(), [&](ResidencyId id) { return residencies[id].size; });
    std::ranges::copy(others, std::ranges::copy(longLived, byBirth.begin()).out);
}

} // namespace

bool pack(Residencies& residencies, const Timetable& timetable, Memory memory, Bytes capacity,
          const std::stop_token& stop)
{
    std::vector<ResidencyId> members;
    std::ranges::copy_if(timetable.openingOrder, std::back_inserter(members),
                         [&](ResidencyId id) { return residencies[id].memory == memory; });
    std::size_t crowd = 0;
    const auto packs = [&](std::size_t manyBirths, std::size_t mostMoves) {
        Packer packer(residencies, timetable.lives, members, capacity, mostMoves);
        std::vector<ResidencyId> order = members;
        sortHardestFirst(order, residencies, timetable.lives, manyBirths);
        const bool fits = std::ranges::all_of(order, [&](ResidencyId id) { return packer.place(id, stop); });
        crowd = packer.lastCrowd();
        return fits;
    };
    // Giving up costs another simulation of the whole module, so a large one is worth more moves. Two other orders then
    // get a short try: by size alone, and mostly by life. In a crowd each move is slow, and those seldom succeed.
    constexpr std::size_t fewMoves = 400;
    constexpr std::size_t many = 200;
    return packs(300, fewMoves + members.size() / 32)
        || (crowd < many && (packs(members.size(), fewMoves) || packs(40, fewMoves)));
}

} // namespace pga
