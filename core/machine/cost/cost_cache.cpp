#include "core/machine/cost/cost_cache.h"

#include "core/base/support/fingerprint.h"

namespace pga {

CostCache::CostCache(const Module& module, const Target& target, Operands operands, IdVector<CostId, Cost>& costs)
    : m_module(module)
    , m_target(target)
    , m_operands(operands)
    , m_costs(costs)
{
}

CostId CostCache::of(const Instruction& instruction)
{
    std::uint64_t hash = instruction.operation.value;
    for (const Operand& operand : m_module.operandsOf(instruction))
        hash = hash * 8191 + operand.pattern.value;
    Entry& entry = m_entries[mixInto(hash, instruction.modelOperator.value) % m_entries.size()];
    if (!entry.example || !costTheSame(*entry.example, instruction))
        entry.cost = m_costs.add(costOf(m_module, instruction, m_target, m_operands));
    entry.example = &instruction;
    return entry.cost;
}

CostId CostCache::ofSpill(Bytes bytes, std::int64_t rows, bool isSave)
{
    CostId& known = m_spills[{bytes, rows, isSave}];
    if (!known.valid())
        known = m_costs.add(spillCost(bytes, rows, isSave, m_target));
    return known;
}

bool CostCache::costTheSame(const Instruction& a, const Instruction& b) const
{
    const auto alike = [&](const Operand& x, const Operand& y) {
        if (!x.isAccess() || !y.isAccess())
            return x.isAccess() == y.isAccess();
        const Tensor& first = m_module.tensors[x.tensor];
        const Tensor& second = m_module.tensors[y.tensor];
        return x.pattern == y.pattern && x.dtype == y.dtype && first.memory == second.memory
            && first.rowBytes == second.rowBytes;
    };
    return a.operation == b.operation && a.engine == b.engine && a.modelOperator == b.modelOperator
        && a.inputCount == b.inputCount && a.indexCount == b.indexCount
        && std::ranges::equal(m_module.operandsOf(a), m_module.operandsOf(b), alike);
}

} // namespace pga
