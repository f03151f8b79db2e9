#pragma once

#include "core/base/analysis/analysis.h"
#include "core/machine/target/target.h"
#include "core/passes/profile/events.h"

namespace pga {

/// Cycles that neither the baseline nor any cell of a module can beat, under any schedule seed. Each part is the busy
/// time of one resource. Copies, memsets, traffic to internal tensors and dead work are left out: a cell may drop them.
struct LowerBound {
    Cycles traffic{}; ///< The transfers of inputs, constants and outputs, re-reads included, at full bandwidth.
    Cycles tensor{};
    Cycles scalar{}; ///< Work that only this engine can do.
    Cycles vector{};
    Cycles gpSimd{};
    Cycles scalarAndVector{}; ///< Half of all the work of these two, with the work that either could do.

    /// The least that a lane is busy.
    Cycles of(Lane lane) const;
    /// The largest part.
    Cycles cycles() const;
    /// The name of the largest part: "HBM traffic", "Tensor", "Scalar", "Vector", "GpSimd" or "Scalar and Vector".
    std::string_view limit() const;
    /// The same for a sentence: "HBM traffic", "the Tensor engine".
    std::string limitInWords() const;

    bool operator==(const LowerBound&) const = default;
};

/// Of the untouched module.
LowerBound lowerBoundOf(const Analysis& analysis, const Target& target, const std::stop_token& stop = {});

/// Of a compiled program, all of whose work stays. Throws Error if one of its waits never ends.
LowerBound lowerBoundOf(const Module& module, const Program& program, const Target& target,
                        const std::stop_token& stop = {});

} // namespace pga
