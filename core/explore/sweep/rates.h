#pragma once

#include "core/explore/evaluate/overview.h"
#include "core/passes/profile/score.h"

namespace pga {

/// What a feasible run achieves, beside the target's peaks.
struct Rates {
    Rates() = default;
    Rates(const Overview& overview, const Target& target, const Score& score);

    double computeShare() const { return teraflops / peakTeraflops; }
    double bandwidthShare() const { return gigabytesPerSecond / peakGigabytesPerSecond; }
    /// "4.20 TFLOP/s of 91.8 in bfloat16 (4.6%), and 263 GB/s of 272 (96.7%)"
    std::string text() const;

    double teraflops = 0;
    double peakTeraflops = 1; ///< For the types that its own matmuls have, each by its share of them.
    std::string peakType; ///< "float32", or "mixed types".
    double gigabytesPerSecond = 0;
    double peakGigabytesPerSecond = 1;
};

} // namespace pga
