#pragma once

#include "core/readers/stablehlo/writer.h"

namespace pga::stablehlo {

/// One of CHLO's operators that HLO lacks, written in those that it has. Nothing for any other.
std::optional<InstructionId> expandChlo(Writer& writer, const Operation& operation,
                                        const std::vector<InstructionId>& operands);

/// HLO's reader knows no reversed window, so a convolution that has one gets a reversed kernel.
void reverseKernel(Writer& writer, const Operation& operation, hlo::Instruction& instruction);

/// Shardy's manual computation, whose body is `call`'s callee, between the markers that XLA puts around it.
InstructionId onShards(Writer& writer, const Operation& operation, hlo::Instruction call);

/// The real numbers that a quantised tensor stands for, and the reverse.
InstructionId dequantized(Writer& writer, InstructionId integers, const Quantization& quantization);
InstructionId quantized(Writer& writer, InstructionId reals, const Type& type, const Quantization& quantization);

} // namespace pga::stablehlo
