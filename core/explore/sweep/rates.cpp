#include "core/explore/sweep/rates.h"

#include "core/base/support/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pga {
namespace {

double teraflopsOf(double macs, double cycles)
{
    return 2e-3 * macs / std::max(cycles, 1.0);
}

double peakOf(const Overview& overview, const Target& target)
{
    // A graph's own types count, and not those of the matmuls with which its tiling sums or copies.
    if (overview.roofline && overview.roofline->macs > Cycles(1000))
        return teraflopsOf(static_cast<double>(overview.stats.macs),
                           static_cast<double>(overview.roofline->macs.value));
    double macs = 0;
    double time = 0;
    for (const auto& [type, own] : overview.stats.matmulMacs) {
        macs += own;
        time += own / peakTeraflopsOf(type, target);
    }
    return macs > 0 ? macs / time : peakTeraflopsOf(DType::BFloat16, target);
}

} // namespace

Rates::Rates(const Overview& overview, const Target& target, const Score& score)
    : teraflops(teraflopsOf(static_cast<double>(overview.stats.macs), static_cast<double>(score.cycles.value)))
    , peakTeraflops(peakOf(overview, target))
    , peakType("mixed types")
    , gigabytesPerSecond(static_cast<double>(score.hbmBytes.value)
                         / static_cast<double>(std::max(score.cycles, Cycles(1)).value))
    , peakGigabytesPerSecond(hbmRateOf(target))
{
    const auto& byType = overview.stats.matmulMacs;
    const auto most = std::ranges::max_element(byType, {}, [](const auto& entry) { return entry.second; });
    const DType usual = most == byType.end() ? DType::BFloat16 : most->first;
    if (const double own = peakTeraflopsOf(usual, target); std::abs(own / peakTeraflops - 1) < 0.002) {
        peakTeraflops = own;
        peakType = usual == microscaledType ? "MXFP8" : nameOf(usual);
    }
}

std::string Rates::text() const
{
    return fmt::format("{} TFLOP/s of {} in {} ({}), and {} GB/s of {} ({})", figure::plain(teraflops),
                       figure::plain(peakTeraflops), peakType, figure::percent(computeShare()),
                       figure::plain(gigabytesPerSecond), figure::plain(peakGigabytesPerSecond),
                       figure::percent(bandwidthShare()));
}

} // namespace pga
