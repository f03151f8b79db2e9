#pragma once

#include "core/base/analysis/copy_shape.h"
#include "core/passes/split/piece.h"

namespace pga {

/// An access in the loaded module, and the tensor that stands for it in the new one.
struct Redirect {
    Operand access;
    TensorId tensor;
    std::optional<PieceLayout> layout; ///< Absent if the addresses stay the same.
};

/// Appends instructions to a module, with their accesses moved into pieces. Where no single access can reach the
/// same elements there, as across a band of rows, one instruction becomes several.
class PieceWriter {
public:
    explicit PieceWriter(Module& output)
        : m_output(output)
    {
    }

    void add(const Instruction& model, std::span<const Operand> operands);
    /// For an access that is known to need no cutting: any to a tensor that was on chip.
    Operand moved(const Redirect& redirect);
    /// If both ends are now on chip, the operation changes to suit.
    void addCopy(const Instruction& model, const Redirect& from, const Redirect& to);
    /// The part of a constant Memset that lies in `clip`.
    void addFill(const Instruction& model, const Redirect& to, Bytes pitch, const Box& clip,
                 const Footprint& footprint);

private:
    std::optional<Operand> tryMove(const Redirect& redirect, const Address& address);
    void addMovedCopy(Instruction copy, const Operand& from, const Operand& to);
    Address withPartitionPair(const Redirect& redirect, const Address& address) const;

    Module& m_output;
};

} // namespace pga
