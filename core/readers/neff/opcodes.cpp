// The numbers and names are from GrigoryEvko/crucible-notes. The layouts are from compiled files where those have the
// opcode, and otherwise from the family that the notes put it in.

#include "core/readers/neff/opcodes.h"

#include <fmt/format.h>

namespace pga::neff {
namespace {

constexpr Layout threeDimensions{{{{16, 3, 32}}}, {48, 3, 33}, 34};
constexpr Layout withScalars{{{{16, 3, 32}}}, {48, 3, 33}, 34, 36};
constexpr Layout twoInputs{{{{16, 3, 12}, {32, 3, 12, true}}}, {48, 3, 13}, 15, 14};
constexpr Layout predicated{{{{16, 3, 12}, {32, 3, 12, true}}}, {48, 3, 13}, 15};
constexpr Layout fourDimensions{{{{12, 4, 32}}}, {44, 4, 33}, 34};
constexpr Layout reduction{{{{12, 4, 32}}}, {44, 4, 33}, 34, 36};
constexpr Layout statistics{{{{12, 4, 32}}}, {48, 2, 33}, 34};
constexpr Layout onlyResult{{}, {44, 4, 32}, 34};
constexpr Layout ramp{{}, {44, 4, 33}, 34};
constexpr Layout oneResult{{}, {44, 1, 32}, 34};
constexpr Layout scalarAndTwoInputs{{{{12, 2, 40}, {24, 2, 40, true}}}, {48, 2, 41}, 42};
constexpr Layout affineSelect{{{{36, 2, 13}}}, {48, 2, 13, true}, 12};
constexpr Layout addresses{{{{12, 2, 40}}}, {52, 2, 41}, 46};
constexpr Layout weights{{{{16, 3, 32}}}, {}, 38};

using enum Role;

constexpr auto knownOpcodes = std::to_array<Opcode>({
    {0x01, LoadWeights, "LDWEIGHTS", "", weights},
    {0x02, Matmul, "MATMUL", "Matmult", weights},
    {0x07, Unknown, "MATMUL_SPARSE"},
    {0x09, Unknown, "LDWEIGHTS_MX"},
    {0x0A, Unknown, "MATMUL_MX"},
    {0x21, Work, "ACTIVATE", "Activation", threeDimensions},
    {0x23, Work, "ACT_TABLE_LOAD", "LoadActFuncSet"},
    {0x24, Work, "ACTIVATION_READ_ACCUMULATOR", "ReadActivationAccumulator", oneResult},
    {0x30, Work, "EXPONENTIAL", "Exponential", threeDimensions},
    {0x41, Work, "TENSOR_TENSOR", "TensorTensor", twoInputs},
    {0x42, Work, "TENSOR_REDUCE", "TensorReduce", reduction},
    {0x43, Work, "TENSOR_SCALAR", "TensorScalarPtr", withScalars},
    {0x44, Work, "TENSOR_SCALAR", "TensorScalarPtr", withScalars},
    {0x45, Work, "POOL", "Pool", fourDimensions},
    {0x46, Work, "COPY", "TensorCopy", fourDimensions},
    {0x47, Work, "CAST", "TensorCopy", fourDimensions},
    {0x48, Work, "RECIPROCAL", "Reciprocal", fourDimensions},
    {0x49, Work, "MEMSET", "Memset", onlyResult},
    {0x4D, Unknown, "RNG"},
    {0x51, Work, "TENSOR_TENSOR", "TensorTensor", twoInputs},
    {0x52, Work, "TENSOR_REDUCE", "TensorReduce", reduction},
    {0x53, Work, "TENSOR_SCALAR", "TensorScalarPtr", withScalars},
    {0x54, Work, "TENSOR_SCALAR", "TensorScalarPtr", withScalars},
    {0x58, Unknown, "MAX_POOL_SELECT"},
    {0x61, Work, "BATCH_NORM_STATS", "BNStats", statistics},
    {0x62, Work, "BATCH_NORM_AGGREGATE", "BNStatsAggregate", statistics},
    {0x67, Unknown, "POOL_BUFFER_LOAD"},
    {0x68, Unknown, "GATHER"},
    {0x69, Work, "LOAD_MASK_SELECT", "StreamShuffle"},
    {0x6A, Work, "STREAM_SHUFFLE", "StreamShuffle", fourDimensions},
    {0x6B, Work, "STREAM_TRANSPOSE", "StreamTranspose", fourDimensions},
    {0x6C, Work, "MAX8", "Max", statistics},
    {0x6D, Work, "MATCH_VALUE_LOAD", "MaxIndex"},
    {0x6E, Work, "FIND_INDEX8", "MaxIndex", statistics},
    {0x6F, Work, "MATCH_REPLACE8", "MatchReplace", fourDimensions},
    {0x72, Work, "COPY_PREDICATED", "CopyPredicated", predicated},
    {0x74, Work, "TENSOR_SCALAR_ADDR", "TensorScalarPtr", addresses},
    {0x7C, Work, "CROSS_LANE_REDUCE", "TensorReduce", reduction},
    {0x7D, Work, "CROSS_LANE_REDUCE", "TensorReduce", reduction},
    {0x7E, Work, "IOTA", "Iota", ramp},
    {0x7F, Unknown, "DROPOUT"},
    {0x83, Work, "TRANSPOSE_TENSOR_REDUCE", "TensorReduce", reduction},
    {0x85, Unknown, "CUSTOM_OP_HEADER"},
    {0x86, Unknown, "CUSTOM_OP_PAYLOAD"},
    {0x8A, Work, "TENSOR_TENSOR", "TensorTensor", twoInputs},
    {0x8B, Work, "TENSOR_TENSOR", "TensorTensor", twoInputs},
    {0x8C, Work, "TENSOR_REDUCE", "TensorReduce", reduction},
    {0x8D, Work, "TENSOR_REDUCE", "TensorReduce", reduction},
    {0x8F, Work, "TENSOR_TENSOR", "TensorTensor", twoInputs},
    {0x92, Work, "TENSOR_SCALAR_AFFINE_SELECT", "TensorScalarAffineSelect", affineSelect},
    {0x93, Work, "TRANSPOSE_TENSOR_SCALAR", "TensorScalarPtr", withScalars},
    {0x99, Work, "CAST_PREDICATED", "CopyPredicated", predicated},
    {0x9A, Work, "TENSOR_SCALAR_CACHE_REDUCE", "TensorScalarCache", withScalars},
    {0x9B, Work, "DVE_READ_ACCUMULATOR", "DveReadAccumulator", oneResult},
    {0x9D, Work, "SCALAR_TENSOR_TENSOR", "TensorScalarPtr", scalarAndTwoInputs, "is_scalar_tensor_tensor"},
    {0x9E, Work, "SCALAR_TENSOR_TENSOR", "TensorScalarPtr", scalarAndTwoInputs, "is_scalar_tensor_tensor"},
    {0x9F, Housekeeping, "ENGINE_NOP"},
    {0xA0, Housekeeping, "EVENT_SEMAPHORE"},
    {0xA1, Housekeeping, "HALT"},
    {0xA2, Housekeeping, "DRAIN"},
    {0xA3, Housekeeping, "INSTRUCTION_FLUSH"},
    {0xA4, Housekeeping, "NOP"},
    {0xA5, Housekeeping, "WRITE"},
    {0xA6, Housekeeping, "NOTIFY"},
    {0xA7, Register, "MOVE", "RegisterOp"},
    {0xA8, Register, "ALU_OP", "RegisterOp"},
    {0xA9, ControlFlow, "COMPARE_BRANCH"},
    {0xAA, Register, "TENSOR_LOAD", "RegisterLoad"},
    {0xAB, Register, "TENSOR_STORE", "RegisterOp"},
    {0xB0, ControlFlow, "EVENT_SEMAPHORE_RANGE_CLEAR"},
    {0xB1, Housekeeping, "SET_ORDERING_MODE"},
    {0xB2, Housekeeping, "MOVE_SHAPE"},
    {0xB5, Housekeeping, "BRANCH_PREFETCH_HINT"},
    {0xB8, DynamicTrigger, "DMA_DIRECT2D"},
    {0xBB, Unknown, "DMA_INDIRECT"},
    {0xBC, Unknown, "RANGE_SELECT"},
    {0xBD, Unknown, "DMA_TRANSPOSE"},
    {0xBF, Unknown, "SB2SB_COLLECTIVE"},
    {0xC1, StaticTrigger, "DMA_TRIGGER"},
    {0xC2, Housekeeping, "DMA_REARM"},
    {0xC4, IndirectTransfer, "DMA_INDIRECT"},
    {0xC6, Work, "ACT_TABLE_LOAD", "LoadActFuncSet"},
    {0xCA, Unknown, "EMBEDDING_UPDATE"},
    {0xCC, Housekeeping, "BRANCH_LABEL"},
    {0xCD, Register, "TENSOR_STORE", "RegisterOp"},
    {0xCE, Register, "TENSOR_LOAD", "RegisterLoad"},
    {0xCF, Housekeeping, "DMA_SWAP_QUEUE_SET"},
    {0xD4, DynamicTrigger, "DMA_DIRECT2D"},
    {0xD5, ControlFlow, "SYNC_BARRIER"},
    {0xD6, Work, "RANGE_CHECK", "IndirectCopy"},
    {0xDA, Housekeeping, "EXTENSION"}, // The bounds of the transfer before it.
    {0xDD, Housekeeping, "BRANCH_PREFETCH_HINT"},
    {0xE5, Work, "TENSOR_TENSOR_SCAN", "TensorScalarPtr", scalarAndTwoInputs, "is_tensor_tensor_scan"},
    {0xE6, Work, "TENSOR_SCALAR_CACHE_CUMULATIVE", "TensorScalarCache", withScalars},
    {0xE7, Unknown, "INDIRECT_COPY"},
    {0xEA, Work, "SELECT_REDUCE", "Select", scalarAndTwoInputs},
});

constexpr auto everyOpcode = [] {
    std::array<Opcode, 256> all{};
    for (std::size_t code = 0; code < all.size(); ++code)
        all[code].code = static_cast<std::uint8_t>(code);
    for (const Opcode& known : knownOpcodes)
        all[known.code] = known;
    return all;
}();

} // namespace

const Opcode& opcodeOf(std::uint8_t code)
{
    return everyOpcode[code];
}

std::string nameOf(const Opcode& opcode)
{
    return opcode.name.empty() ? fmt::format("0x{:02X}", opcode.code) : std::string(opcode.name);
}

DType typeNumbered(unsigned number)
{
    using enum DType;
    constexpr std::array types{UInt8, UInt64, Int8,    UInt8,    Int16, UInt16,   BFloat16, Float16,
                               Int32, UInt32, Float32, Float32R, Int64, Float8E3, Float8E4, Float8E5};
    return number < types.size() ? types[number] : UInt8;
}

std::string_view operatorNumbered(unsigned number)
{
    constexpr auto names = std::to_array<std::string_view>({"", "", "", "", "add", "subtract", "mult", "divide", "max",
                                                            "min", "bitwise_and", "bitwise_or", "bitwise_xor"});
    return number < names.size() ? names[number] : "";
}

} // namespace pga::neff
