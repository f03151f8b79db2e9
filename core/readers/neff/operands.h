#pragma once

#include "core/base/ir/module_builder.h"
#include "core/machine/program/program.h"
#include "core/readers/neff/subgraph.h"

#include <unordered_map>

namespace pga::neff {

/// Turns addresses into operands. A NEFF names its tensors in HBM, but on chip it has only addresses. So each range of
/// addresses that an instruction walks becomes a tensor, such as `sb_0x4800+2048`.
class Operands {
public:
    /// Each of those gets an entry in `places`. Throws Error.
    Operands(const Subgraph& subgraph, ModuleBuilder& builder, Residencies& places);

    /// Nothing if the bytes are no possible access, as where a layout was guessed wrongly.
    std::optional<Operand> onChip(const Word& word, AccessField field, std::int64_t partitions,
                                  std::optional<DType> known = {});

    // These throw Error, without a place.

    /// One side of a static descriptor: "from" or "to".
    Operand ofDescriptor(JsonValue descriptor, const std::string& side);
    /// One side of a dynamic transfer, which begins at `offset` in the instruction.
    Operand ofDynamicTransfer(const Word& word, std::size_t offset, DType type);
    /// The two sides of an indirect transfer: on chip, and in HBM. Where in HBM is known only at run time.
    std::pair<Operand, Operand> ofIndirectTransfer(const Word& word);

    /// How many transfers reach past the end of their tensor.
    std::size_t overreaching() const { return m_overreaching; }

private:
    /// Counts of bytes, innermost first, of which the first is contiguous.
    using Walk = std::vector<Pair>;

    /// `pairs` count in elements, and lie within a partition.
    std::optional<Operand> place(std::int64_t address, DType type, const Pattern& partitions, const Pattern& pairs);
    Operand transferSide(TensorId variable, std::int64_t offset, const Walk& walk, DType type, bool isDynamic);
    TensorId variableNumbered(std::int64_t id) const;

    ModuleBuilder& m_builder;
    Residencies& m_places;
    std::unordered_map<std::string_view, TensorId> m_byName; // Not valid for SBUF.
    std::unordered_map<std::int64_t, TensorId> m_byNumber;
    std::vector<std::int64_t> m_dynamicTable; // The variables that dynamic transfers count through.
    std::unordered_map<std::uint64_t, TensorId> m_ranges;
    TensorId m_indirect;
    std::size_t m_overreaching = 0;
};

} // namespace pga::neff
