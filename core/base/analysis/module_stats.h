#pragma once

#include "core/base/analysis/analysis.h"

#include <map>

namespace pga {

/// A model operator whose cost is a guess. Where the file names none, it is an instruction and its opcode.
struct ApproximatedOperator {
    std::string name;
    std::string type;
};

struct ModuleStats {
    std::size_t instructions = 0;
    std::size_t tensors = 0;
    std::int64_t macs = 0;
    Bytes ioBytes{};
    std::vector<ApproximatedOperator> approximated{}; ///< In program order.
    std::int64_t items = 0; ///< Of one run. A record does not have it.
    std::map<DType, double> matmulMacs{}; ///< What the instructions do, by matmulTypeOf. Nor does a record have these.
};

/// `macs` is the graph's count if the module was lowered, and otherwise matmulMacsOf.
ModuleStats statsOf(const Analysis& analysis);

/// The multiply-accumulates of the Matmult instructions, other than transposes.
std::int64_t matmulMacsOf(const Module& module);
std::int64_t matmulMacsOf(const Module& module, const Instruction& instruction);

/// The type that sets a matmul's rate.
DType matmulTypeOf(const Module& module, const Instruction& matmul);

/// The bytes that an operand moves to or from HBM; zero on chip.
Bytes hbmTrafficOf(const Module& module, const Instruction& instruction, const Operand& operand);

/// The distinct bytes of inputs, constants and outputs that the module touches.
Bytes ioBytesOf(const Analysis& analysis);

/// How many partitions an on-chip access walks.
std::int64_t partitionsOf(const Module& module, const Operand& access);

} // namespace pga
