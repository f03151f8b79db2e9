#pragma once

#include "core/readers/bir/operand_reader.h"

#include <stop_token>

namespace pga::bir {

/// Appends the instructions of a function's blocks, with loops unrolled.
class InstructionReader {
public:
    InstructionReader(ModuleBuilder& builder, AllocationReader& allocations, std::size_t maxInstructions,
                      std::stop_token stop);

    /// `batches` are those of the Outline that `blocks` is from, if it is from one.
    void readBlocks(JsonValue blocks, std::span<const std::string_view> batches = {});

private:
    struct Fields;

    void read(JsonValue json);
    Fields sortFields(JsonValue json);
    void unroll(JsonValue loop);
    double unrolledSize(JsonValue blocks) const;
    void requireRoomFor(double instructions) const;
    OperationId operationOf(std::string_view opcode);
    std::string attributeText(const JsonValue::Member& member) const;
    std::uint16_t readOperands(std::string_view key, JsonValue list);

    ModuleBuilder& m_builder;
    AllocationReader& m_allocations;
    OperandReader m_operands;
    std::size_t m_maxInstructions;
    std::stop_token m_stop;
    LoopNest m_loops;
    std::size_t m_iterations = 0;
    std::unordered_map<std::string, OperationId> m_operations;
    // Of the instruction being read.
    std::vector<JsonValue::Member> m_attributes;
    std::string m_dependencies;
    std::string m_operationKey;
};

} // namespace pga::bir
