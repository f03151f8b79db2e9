#pragma once

#include "core/base/analysis/module_stats.h"
#include "core/machine/cost/peak_rates.h"

namespace pga {

/// What a graph needs, however it is lowered. The lower bound belongs to one lowering, and includes its waste.
struct Roofline {
    Cycles macs{}; ///< Its multiply-accumulates, at the Tensor engine's peak rate for their types.
    Cycles traffic{}; ///< Its `io_bytes`, at the full bandwidth of HBM.

    Cycles cycles() const { return std::max(macs, traffic); }
    /// "Tensor" or "HBM traffic", as the lower bound names them.
    std::string_view limit() const { return macs > traffic ? "Tensor" : "HBM traffic"; }
};

/// Nothing for a module that was not lowered from a graph.
inline std::optional<Roofline> rooflineOf(const Module& module, const ModuleStats& stats, const Target& target)
{
    if (!module.tables->peakMacTime)
        return std::nullopt;
    return Roofline{*module.tables->peakMacTime, timeToMove(stats.ioBytes, target)};
}

} // namespace pga
