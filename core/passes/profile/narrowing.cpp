#include "core/passes/profile/narrowing.h"

#include "core/base/analysis/footprint.h"
#include "core/base/support/id_set.h"
#include "core/machine/cost/space.h"

namespace pga {

void narrowStays(Residencies& residencies, const Analysis& analysis, const Order& order, const Target& target)
{
    const Module& module = analysis.module;
    IdSet<TensorId> narrowed(module.tensors.size());
    for (const Residency& residency : residencies) {
        const Tensor& tensor = module.tensors[residency.tensor];
        if (residency.isEvicted && tensor.memory == Memory::Sbuf && tensor.kind == TensorKind::Internal
            && tensor.rows <= partitionCount)
            narrowed.insert(residency.tensor);
    }

    IdVector<TensorId, ResidencyId> current(module.tensors.size());
    IdVector<ResidencyId, Interval> used(residencies.size());
    ResidencyId next(0);
    for (const Position position : order.instructions.ids()) {
        for (; next != residencies.nextId() && residencies[next].first == position; ++next.value)
            current[residencies[next].tensor] = next;
        for (const Operand& operand : module.operandsOf(module.instructions[order.instructions[position]])) {
            if (!operand.isAccess() || !narrowed.contains(operand.tensor))
                continue;
            const Bytes row = module.tensors[operand.tensor].rowBytes;
            const Interval columns = operand.isDynamic ? Interval{0, row.value} : hullOf(module, operand, row).columns;
            Interval& all = used[current[operand.tensor]];
            all = all.hull(columns);
        }
    }
    for (const ResidencyId id : residencies.ids()) {
        if (!used[id].empty()) {
            residencies[id].firstColumn = Bytes(used[id].begin);
            residencies[id].size = allocatedSizeOf(Bytes(used[id].length()), Memory::Sbuf, target);
        }
    }
}

} // namespace pga
