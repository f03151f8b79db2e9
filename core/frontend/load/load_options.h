#pragma once

#include "core/base/ir/module.h"
#include "core/frontend/graph/transforms.h"
#include "core/frontend/simplify/auto_cast.h"

#include <map>

namespace pga {

/// Whether a graph is lowered as one module, or in parts.
enum class Parting : std::uint8_t {
    Whole, ///< One that is too large is refused.
    IfLarge, ///< Past mostInstructionsSweptWhole, or with a long loop.
    Always,
};

/// A sweep of so many on two threads takes about 1.5 GB.
constexpr std::size_t mostInstructionsSweptWhole = 750'000;

/// An option that does not apply to the file's format gives a warning.
struct LoadOptions {
    std::map<std::string, std::int64_t> dimensions{}; ///< `--dim`: values for a graph's symbolic dimensions.
    std::optional<DType> floatType{}; ///< `--dtype`: what a graph's float32 values become.
    std::optional<OperatorRange> operators{}; ///< `--ops`: the range of a graph to take.
    std::string function{}; ///< `--function`: which function of a BIR or StableHLO file to read.
    std::size_t maxInstructions = maxModuleInstructions;
    AutoCast autoCast = AutoCast::None; ///< `--auto-cast`: which float32 operators run in bfloat16.
    Parting parting = Parting::Whole; ///< `--parts` and `--whole`.
    std::string part{}; ///< `--part`: the one part to take, whatever `parting` says.

    bool foldsLoops() const { return !operators && (parting != Parting::Whole || !part.empty()); }
    bool operator==(const LoadOptions&) const = default;
};

} // namespace pga
