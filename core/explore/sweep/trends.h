#pragma once

#include "core/explore/sweep/sweep_result.h"

#include <optional>

namespace pga {

/// How a scenario fares. Only ratios count, so a suite's means will do.
struct Pace {
    double latency = 0;
    double throughput = 0;
    int noise = noisePercent;
};

/// Nothing where a cell is infeasible, or does not fit in HBM while others do.
using Paces = IdVector<CellId, std::optional<Pace>>;

/// A sentence for each axis, read along the line through `reference`: which resource pays, where the knee is, or which
/// value does best. The axis that matters most comes first.
std::vector<std::string> trendsOf(const Grid& grid, const Paces& paces, CellId reference);

} // namespace pga
