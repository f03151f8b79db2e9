#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"

namespace pga {

/// The first instruction that the hardware could not run, and why; empty if there is none. It suits a module of any
/// size. The rules are those of aws-neuron/aws-neuron-sdk, nki/guides/architecture and nki/api.
///
/// - Only transfers touch HBM. They cannot reach PSUM, and nor can GpSimd.
/// - An operand on chip has at most 128 partitions, and in PSUM lies within a bank. Only one input comes from there.
/// - Only transfers and matmuls move data between partitions.
/// - A matmul goes from floats of one size in SBUF to PSUM, within the array's size and the modes that the target has.
/// - The Scalar engine runs activations, products and sums, and nothing else.
std::string brokenRuleOf(const Module& module, const Target& target);

} // namespace pga
