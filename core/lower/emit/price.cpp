#include "core/lower/emit/price.h"

#include "core/graph/ir/shape.h"

#include <numeric>
#include <utility>

namespace pga::lowering {
namespace {

/// The lowering cannot know which tensors a cell will keep on chip, so a transfer that may go counts for a part.
constexpr std::int64_t avoidableDivisor = 4;
/// Neighbouring layers overlap, so time on a resource that this one has to spare still costs a part.
constexpr std::int64_t spareDivisor = 4;
/// Leaves room to add up all the resources.
constexpr std::int64_t longestBusy = std::int64_t{1} << 58;

void addTo(std::int64_t& total, std::int64_t each, std::int64_t times)
{
    total = std::min(saturatingSum(total, saturatingProduct(each, times)), longestBusy);
}

} // namespace

void Price::add(const Cost& cost, std::int64_t firstPartition, Transfer transfer, std::int64_t times,
                const Target& target)
{
    const LaneCost& own = cost.preferred;
    addTo(m_certain[Instructions], 1, times);
    if (own.lane == Lane::Dma) {
        const Interval engines = dmaEnginesOf(firstPartition, own.partitions, target);
        // One that shares an engine with the partitions below it waits for their transfer, and so on down to the first.
        const bool isInTurn = engines.begin == 0 || dmaEnginesOf(firstPartition - 1, 1, target).begin == engines.begin;
        const auto charge = [&](Busy& busy) {
            addTo(busy[HbmBytes], cost.hbmBytes.value, times);
            addTo(busy[Trigger], target.dmaTrigger.value, times);
            addTo(busy[FirstDmaEngine], isInTurn ? own.busy.value : 0, times);
            addTo(busy[AllDmaEngines], scaled(own.busy.value, engines.length(), target.dmaEngines), times);
        };
        charge(transfer == Transfer::Avoidable ? m_avoidable : m_certain);
        if (transfer == Transfer::Doubtful)
            charge(m_surcharge);
        return;
    }
    constexpr std::array resources{Tensor, Scalar, Vector, GpSimd};
    addTo(m_certain[cost.alternative ? ScalarOrVector : resources[indexOf(own.lane)]], own.busy.value, times);
    addTo(m_certain[PsumPort], own.usesPsumPort ? own.busy.value : 0, times);
}

void Price::add(const Price& other, std::int64_t times)
{
    for (std::size_t resource = 0; resource < ResourceCount; ++resource) {
        addTo(m_certain[resource], other.m_certain[resource], times);
        addTo(m_avoidable[resource], other.m_avoidable[resource], times);
        addTo(m_surcharge[resource], other.m_surcharge[resource], times);
    }
    wait(other.m_latency);
    noteTile(other.m_largestTile);
}

Price Price::spilled() const
{
    Price result = *this;
    for (std::size_t resource = 0; resource < ResourceCount; ++resource)
        addTo(result.m_certain[resource], std::exchange(result.m_avoidable[resource], 0), 1);
    return result;
}

Cycles Price::time(std::int64_t steps) const
{
    Busy busy{};
    for (std::size_t resource = 0; resource < ResourceCount; ++resource)
        busy[resource] = m_certain[resource] + m_surcharge[resource] + m_avoidable[resource] / avoidableDivisor;
    return timeFor(busy, steps);
}

Cycles Price::baselineTime(std::int64_t steps) const
{
    return timeFor(spilled().m_certain, steps);
}

Cycles Price::timeFor(const Busy& busy, std::int64_t steps) const
{
    const std::int64_t shared = (busy[Scalar] + busy[Vector] + busy[ScalarOrVector]) / 2;
    // What either engine can do goes to whichever is free first, and that is now and then the busier one.
    const std::int64_t busier = std::max(busy[Scalar], busy[Vector]) + busy[ScalarOrVector] / spareDivisor;
    const std::array groups{busy[Tensor], std::max({busier, shared, busy[PsumPort]}), busy[GpSimd], busy[Trigger],
                            std::max(busy[FirstDmaEngine], busy[AllDmaEngines])};
    const std::int64_t busiest = std::ranges::max(groups);
    const std::int64_t others = std::accumulate(groups.begin(), groups.end(), -busiest);
    // The first portion overlaps with nothing.
    const std::int64_t exposed = others / std::max<std::int64_t>(steps, 1);
    return Cycles(busiest + exposed + (others - exposed) / spareDivisor) + m_latency;
}

void Estimate::overlapWith(const Estimate& other)
{
    const Cycles ownCharges = time - price.time(steps);
    const Cycles otherCharges = other.time - other.price.time(other.steps);
    price.add(other.price);
    steps = std::max(steps, other.steps);
    time = Cycles(saturatingSum(saturatingSum(price.time(steps).value, ownCharges.value), otherCharges.value));
}

} // namespace pga::lowering
