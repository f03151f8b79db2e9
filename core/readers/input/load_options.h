#pragma once

#include "core/base/ir/module.h"
#include "core/graph/ir/transforms.h"
#include "core/graph/simplify/auto_cast.h"
#include "core/graph/simplify/narrow_weights.h"
#include "core/readers/nki/kernel.h"

#include <map>

namespace pga {

/// Whether a graph is lowered as one module, or in parts.
enum class Parting : std::uint8_t {
    Whole, ///< One that is too large is refused.
    IfLarge, ///< Past LoadOptions::mostSweptWhole, or with a loop that is too long to unroll.
    Always,
};

/// A dimension that the file does not have is refused. Another option that does not apply to it gives a warning.
struct LoadOptions {
    std::map<std::string, std::int64_t> dimensions{}; ///< `--dim`: values for a graph's symbolic dimensions.
    std::optional<DType> floatType{}; ///< `--dtype`: what a graph's float32 values become.
    std::optional<OperatorRange> operators{}; ///< `--ops`: the range of a graph to take.
    std::string function{}; ///< `--function`: which function of a kernel, a BIR or a StableHLO file to read.
    std::size_t maxInstructions = maxModuleInstructions;
    std::size_t maxNodes = 500'000; ///< Of a graph, with its calls inlined. Loops that would pass this are folded.
    AutoCast autoCast = AutoCast::None; ///< `--auto-cast`: which float32 operators run in bfloat16.
    Parting parting = Parting::Whole; ///< `--parts` and `--whole`.
    std::string part{}; ///< `--part`: the one part to take, whatever `parting` says.

    std::size_t mostSweptWhole = 750'000; ///< Instructions. A sweep of so many on two threads takes about 1.5 GB.
    /// For settings that many modules share: a dimension, or a tensor to skip, that this one lacks is left out.
    bool dropsUnknownNames = false;

    WeightType weights = WeightType::AsTheyAre; ///< `--weights`
    std::string items{}; ///< `--set items=`: a number or a formula. If it is empty, the batch is taken.
    /// `--dim total=past+seq`: dimensions whose sizes are formulas of others.
    std::map<std::string, std::string> followers{};
    /// Whether a dimension is refused even by a format that has none, as that of an axis must be.
    bool insistsOnDimensions = false;

    /// Whether the input is a kernel. Then a name is one of its parameters, unless a shape has it for a dimension.
    bool isKernel = false;
    std::map<std::string, std::string> arguments{}; ///< `--arg`: a kernel's tensors, scalars and constants.
    std::string launchGrid{}; ///< `--launch-grid`
    bool disablesDge = false; ///< `--dge off`
    nki::Limits traceLimits{};
    nki::Interpreter interpreter{};

    bool operator==(const LoadOptions&) const = default;
};

} // namespace pga
