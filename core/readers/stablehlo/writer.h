#pragma once

#include "core/readers/stablehlo/syntax.h"

namespace pga::stablehlo {

using hlo::InstructionId;

/// Appends instructions to one HLO computation. Each takes the name and the place of the operation that it comes from.
class Writer {
public:
    /// `total` counts the instructions of the whole program.
    Writer(std::string name, std::size_t& total)
        : m_computation{std::move(name)}
        , m_total(total)
    {
    }

    void begin(std::string name, Location location, std::size_t line);

    /// Not yet added, so that it can be filled in.
    hlo::Instruction make(std::string opcode, Type type, std::vector<InstructionId> operands = {}) const;
    /// Throws Error (TooLarge) past the limit.
    InstructionId add(hlo::Instruction instruction);
    InstructionId add(std::string opcode, Type type, std::vector<InstructionId> operands, hlo::Key key,
                      Numbers numbers);
    InstructionId add(std::string opcode, Type type, std::vector<InstructionId> operands);

    InstructionId parameter(std::size_t number, Type type);
    InstructionId scalar(double value, const hlo::ElementType* element);
    /// These two leave the types to follow from the operands, which saves stating a loop's state over and over.
    InstructionId tuple(std::vector<InstructionId> members);
    InstructionId member(InstructionId tuple, std::size_t index, Type type = {.isStated = false});

    const hlo::Instruction& operator[](InstructionId id) const { return m_computation.instructions[id]; }
    const Type& typeOf(InstructionId id) const { return (*this)[id].type; }
    /// In the order in which XLA lists instructions. The order steers the schedule, so a function scores the same in
    /// either format.
    hlo::Computation finish(InstructionId root) &&;

private:
    hlo::Computation m_computation;
    std::size_t& m_total;
    hlo::Instruction m_blank{};
};

} // namespace pga::stablehlo
