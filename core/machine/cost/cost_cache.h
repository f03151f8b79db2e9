#pragma once

#include "core/machine/cost/cost_model.h"

#include <array>
#include <map>
#include <tuple>

namespace pga {

/// An unrolled program repeats a few instructions many times. This works out the cost of each kind about once.
class CostCache {
public:
    CostCache(const Module& module, const Target& target, Operands operands, IdVector<CostId, Cost>& costs);

    CostId of(const Instruction& instruction);
    /// See spillCost.
    CostId ofSpill(Bytes bytes, std::int64_t rows, bool isSave);

private:
    struct Entry {
        const Instruction* example = nullptr;
        CostId cost;
    };

    bool costTheSame(const Instruction& a, const Instruction& b) const;

    const Module& m_module;
    const Target& m_target;
    Operands m_operands;
    IdVector<CostId, Cost>& m_costs;
    std::array<Entry, 1024> m_entries; // A newcomer replaces whatever has its slot.
    std::map<std::tuple<Bytes, std::int64_t, bool>, CostId> m_spills;
};

} // namespace pga
