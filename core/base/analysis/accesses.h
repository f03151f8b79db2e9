#pragma once

#include "core/base/ir/module.h"
#include "core/base/support/id_set.h"
#include "core/base/support/lists.h"

namespace pga {

/// Who touches each tensor, in program order. An instruction's reads come before its writes.
class Accesses {
public:
    explicit Accesses(const Module& module);

    /// Accesses to an alias are listed under the tensor that owns the bytes.
    std::span<const OperandId> of(TensorId tensor) const { return m_byTensor[tensor]; }
    InstructionId instructionOf(OperandId operand) const { return m_instructions[operand]; }
    bool isWrite(OperandId operand) const { return m_writes.contains(operand); }

private:
    Lists<TensorId, OperandId> m_byTensor;
    IdVector<OperandId, InstructionId> m_instructions;
    IdSet<OperandId> m_writes;
};

/// A quick test for an access that touches each byte of its tensor, row by row. It misses unusual ways to do so.
bool fillsTensor(const Module& module, const Operand& access);

// What an instruction is, given its operands as well as its operation.

/// It keeps, or adds to, what its outputs held.
bool readsItsOutput(const Module& module, const Instruction& instruction);
/// It moves elements, in order, from one static access to another.
bool isPlainCopy(const Module& module, const Instruction& instruction);
bool isConstantMemset(const Module& module, const Instruction& instruction);
/// It has effects beyond its operands, so it is never dropped and keeps its order among its like.
bool hasHiddenEffects(const Module& module, const Instruction& instruction);
/// Its cost is a guess.
bool isApproximated(const Module& module, const Instruction& instruction);
/// Running it twice, or straight into another place, gives the same values.
bool isRepeatable(const Module& module, const Instruction& instruction);

} // namespace pga
