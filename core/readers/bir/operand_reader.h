#pragma once

#include "core/readers/bir/allocation_reader.h"
#include "core/readers/bir/index_expression.h"

namespace pga::bir {

/// Turns every kind of operand into a physical access, or into text to write back.
class OperandReader {
public:
    OperandReader(ModuleBuilder& builder, AllocationReader& allocations);

    Operand read(JsonValue json, const LoopNest& loops);

private:
    struct Fields;

    void placePhysical(const Fields& fields, Operand& operand) const;
    void placeSymbolic(const Fields& fields, const LoopNest& loops, Operand& operand);
    DType dtypeOf(const Fields& fields, TensorId tensor) const;

    ModuleBuilder& m_builder;
    AllocationReader& m_allocations;
    std::string m_kept;
    std::vector<Pair> m_address; // Per dimension of access_shape: the index as `step`, the extent as `count`.
};

} // namespace pga::bir
