#pragma once

#include "core/lower/emit/price.h"
#include "core/lower/emit/tiling.h"

namespace pga::lowering {

/// What the parts of a contraction cost and take up, in whatever order they come. Bytes are for each partition.
struct ContractionCosts {
    struct Side {
        Price pass; ///< Of loading all its strips once.
        std::int64_t strips = 1;
        Bytes chunkBytes{};
        bool isBetweenLayers = false;
    };
    Side stationary;
    Side moving;
    Price work; ///< The matmuls, and all that follows them.
    Price carry; ///< Of adding every tile to its partial sum in SBUF once.
    std::int64_t batches = 1;
    std::int64_t tiles = 1; ///< In a group.
    std::int64_t chunks = 1; ///< In a strip.
    Bytes groupBytes{}; ///< Of the partial sums where two strips meet.
};

struct BlockingChoice {
    Blocking blocking;
    Estimate estimate;
};

BlockingChoice chooseBlocking(const ContractionCosts& costs, const Target& target);

} // namespace pga::lowering
