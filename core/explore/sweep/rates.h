#pragma once

#include "core/explore/evaluate/study.h"
#include "core/machine/cost/peak_rates.h"

#include <fmt/core.h>

namespace pga {

/// What a feasible run achieves, beside the target's peaks.
struct Rates {
    Rates(const Study& study, const Score& score)
        : Rates(study.stats(), study.target(), score)
    {
    }

    Rates(const ModuleStats& stats, const Target& target, const Score& score)
        : peakType(rowsPerPartitionOf(stats.fastestMatmuls, target) > 1 ? stats.fastestMatmuls : DType::BFloat16)
        , teraflops(2e-3 * static_cast<double>(stats.macs)
                    / static_cast<double>(std::max(score.cycles, Cycles(1)).value))
        , peakTeraflops(peakTeraflopsOf(peakType, target))
        , gigabytesPerSecond(static_cast<double>(score.hbmBytes.value)
                             / static_cast<double>(std::max(score.cycles, Cycles(1)).value))
        , peakGigabytesPerSecond(hbmRateOf(target))
    {
    }

    /// "4.20 TFLOP/s of 91.8 in bfloat16 (4.6%), and 263 GB/s of 272 (96.7%)"
    std::string text() const
    {
        return fmt::format("{:.2f} TFLOP/s of {:.1f} in {} ({:.1f}%), and {:.0f} GB/s of {:.0f} ({:.1f}%)", teraflops,
                           peakTeraflops, peakTypeName(), 100 * teraflops / peakTeraflops, gigabytesPerSecond,
                           peakGigabytesPerSecond, 100 * gigabytesPerSecond / peakGigabytesPerSecond);
    }

    std::string_view peakTypeName() const
    {
        if (peakType == microscaledType)
            return "MXFP8";
        return isFloat8(peakType) ? "float8" : "bfloat16";
    }

    DType peakType;
    double teraflops;
    double peakTeraflops;
    double gigabytesPerSecond;
    double peakGigabytesPerSecond;
};

} // namespace pga
