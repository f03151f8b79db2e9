#pragma once

#include "core/base/ir/module.h"
#include "core/frontend/graph/transforms.h"
#include "core/frontend/simplify/auto_cast.h"

#include <map>

namespace pga {

/// An option that does not apply to the file's format gives a warning.
struct LoadOptions {
    std::map<std::string, std::int64_t> dimensions{}; ///< `--dim`: values for a graph's symbolic dimensions.
    std::optional<DType> floatType{}; ///< `--dtype`: what a graph's float32 values become.
    std::optional<OperatorRange> operators{}; ///< `--ops`: the part of a graph to take.
    std::string function{}; ///< `--function`: which function of a BIR file to read.
    std::size_t maxInstructions = maxModuleInstructions;
    AutoCast autoCast = AutoCast::None; ///< `--auto-cast`: which float32 operators run in bfloat16.

    bool operator==(const LoadOptions&) const = default;
};

} // namespace pga
