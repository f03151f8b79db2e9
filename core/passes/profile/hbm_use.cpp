#include "core/passes/profile/hbm_use.h"

#include "core/base/support/id_set.h"

#include <algorithm>

namespace pga {
namespace {

/// Sums stop here, far above any chip's memory and far below an overflow.
constexpr Bytes mostCountedHbm{std::int64_t{1} << 60};

/// By the tensor that owns the bytes.
IdSet<TensorId> residentTensorsOf(const Module& module)
{
    IdSet<TensorId> resident(module.tensors.size());
    for (const TensorId id : module.tensors.ids()) {
        if (module.tensors[id].kind != TensorKind::Internal && !module.tensors[id].onChip())
            resident.insert(module.storageOf(id));
    }
    return resident;
}

} // namespace

Bytes residentHbmOf(const Module& module)
{
    const IdSet<TensorId> resident = residentTensorsOf(module);
    Bytes bytes;
    for (const TensorId id : module.tensors.ids())
        bytes = std::min(bytes + (resident.contains(id) ? module.tensors[id].bytes() : Bytes()), mostCountedHbm);
    return bytes;
}

Bytes peakScratchHbmOf(const Analysis& analysis, const Order& order, const Program& program)
{
    const Module& module = analysis.module;
    const IdSet<TensorId> resident = residentTensorsOf(module);
    IdSet<TensorId> saved(module.tensors.size());
    for (const Spill& spill : program.spills) {
        if (spill.isSave)
            saved.insert(spill.tensor);
    }

    std::vector<std::pair<std::size_t, Bytes>> changes;
    for (const TensorId id : module.tensors.ids()) {
        const Tensor& tensor = module.tensors[id];
        const std::span<const OperandId> accesses = analysis.accesses.of(id);
        if (accesses.empty() || resident.contains(id) || (tensor.onChip() && !saved.contains(id)))
            continue;
        const auto positionOf = [&](OperandId access) {
            return order.positions[analysis.accesses.instructionOf(access)].value;
        };
        const auto [first, last] = std::ranges::minmax(accesses, {}, positionOf);
        changes.emplace_back(positionOf(first), tensor.bytes());
        changes.emplace_back(positionOf(last) + 1, Bytes() - tensor.bytes());
    }
    std::ranges::sort(changes);
    Bytes live;
    Bytes peak;
    for (auto change = changes.begin(); change != changes.end() && peak < mostCountedHbm; ++change)
        peak = std::max(peak, live += change->second);
    return peak;
}

} // namespace pga
