#include "core/explore/inspect/memory_map.h"

#include <map>
#include <numeric>

namespace pga {
namespace {

constexpr std::size_t blockSize = 32;

std::vector<MemoryMap::Tenant> tenantsOf(const std::vector<StayId>& alive, const IdVector<StayId, Trace::Stay>& stays,
                                         const Module& module)
{
    std::map<TensorId, MemoryMap::Tenant> byTensor;
    for (const StayId id : alive) {
        const TensorId origin = module.tensors[stays[id].residency.tensor].origin;
        MemoryMap::Tenant& tenant = byTensor[origin];
        tenant = {origin, tenant.pieces + 1, tenant.bytes + stays[id].residency.size};
    }
    std::vector<MemoryMap::Tenant> tenants;
    tenants.reserve(byTensor.size());
    for (const auto& [tensor, tenant] : byTensor)
        tenants.push_back(tenant);
    std::ranges::stable_sort(tenants, std::greater(), &MemoryMap::Tenant::bytes);
    return tenants;
}

MemoryMap::Peak peakOf(const IdVector<StayId, Trace::Stay>& stays, const IdVector<Position, InstructionId>& order,
                       const Timeline& timeline, const Module& module)
{
    if (stays.empty())
        return {};
    std::vector<Bytes> inUse(module.instructions.size() + 1);
    for (const Trace::Stay& stay : stays) {
        inUse[stay.residency.first.value] += stay.residency.size;
        inUse[std::size_t{stay.residency.last.value} + 1] -= stay.residency.size;
    }
    std::partial_sum(inUse.begin(), inUse.end(), inUse.begin());
    const auto highest = std::ranges::max_element(inUse);
    const Position position(static_cast<std::size_t>(highest - inUse.begin()));
    MemoryMap::Peak peak{.bytes = *highest, .instruction = order[position]};

    // The last of its events, so that a transfer counts rather than its trigger.
    for (const Event& event : timeline.events) {
        if (event.instruction == peak.instruction && event.kind == EventKind::Instruction)
            peak.time = event.start;
    }
    for (const StayId id : stays.ids()) {
        if (stays[id].residency.first <= position && position <= stays[id].residency.last)
            peak.stays.push_back(id);
    }
    std::ranges::stable_sort(peak.stays, std::greater(), [&](StayId id) { return stays[id].residency.size; });
    peak.tenants = tenantsOf(peak.stays, stays, module);
    return peak;
}

} // namespace

MemoryMap::MemoryMap(std::vector<Trace::Stay> stays, const IdVector<Position, InstructionId>& order,
                     const Timeline& timeline, const Module& module)
{
    std::erase_if(
        stays, [&](const Trace::Stay& stay) { return module.tensors[stay.residency.tensor].memory != Memory::Sbuf; });
    std::ranges::stable_sort(stays, {}, &Trace::Stay::from);
    m_stays.reserve(stays.size());
    for (const Trace::Stay& stay : stays) {
        if (m_stays.add(stay).value % blockSize == 0)
            m_blockEnds.emplace_back();
        m_blockEnds.back() = std::max(m_blockEnds.back(), stay.until);
    }
    m_peak = peakOf(m_stays, order, timeline, module);
}

std::vector<StayId> MemoryMap::sample(Cycles from, Cycles until, Cycles step) const
{
    const auto holdsSample = [&](Cycles begin, Cycles end) {
        const Cycles first = from + Cycles(roundUp(std::max(begin - from, Cycles()).value, step.value));
        return first < std::min(end, until);
    };
    std::vector<StayId> found;
    for (std::size_t block = 0; block < m_blockEnds.size(); ++block) {
        const std::size_t first = block * blockSize;
        if (!holdsSample(m_stays[StayId(first)].from, m_blockEnds[block]))
            continue;
        for (const StayId id : idRange<StayId>(first, std::min(first + blockSize, m_stays.size()))) {
            if (holdsSample(m_stays[id].from, m_stays[id].until))
                found.push_back(id);
        }
    }
    return found;
}

StayId MemoryMap::stayAt(Cycles time, Bytes address, Bytes reach) const
{
    StayId nearest;
    for (const StayId id : sample(time, time + Cycles(1), Cycles(1))) {
        const Residency& residency = m_stays[id].residency;
        const Bytes distance =
            std::max(residency.address - address, address + Bytes(1) - residency.address - residency.size);
        if (distance <= reach) {
            nearest = id;
            reach = distance;
        }
    }
    return nearest;
}

} // namespace pga
