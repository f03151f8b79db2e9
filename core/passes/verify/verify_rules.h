#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"

namespace pga {

struct BrokenRule {
    InstructionId instruction;
    std::string_view rule; ///< "an engine touches HBM"
};

/// The first instruction that the hardware could not run, if any. It suits a module of any
/// size. The rules are those of aws-neuron/aws-neuron-sdk, nki/guides/architecture and nki/api.
///
/// - Only transfers touch HBM. They cannot reach PSUM, and nor can GpSimd.
/// - An operand on chip has at most 128 partitions. Only one input comes from PSUM.
/// - An engine moves data between partitions only by whole quadrants of 32, and then at most 64 of them.
/// - A matmul goes from floats in SBUF to PSUM, within the array's size and the modes that the target has. Both or
///   neither of its inputs are float32.
/// - The Scalar engine runs activations, products and sums, and nothing else.
std::optional<BrokenRule> brokenRuleOf(const Module& module, const Target& target);

} // namespace pga
