#pragma once

#include "core/explore/sweep/summary.h"

namespace pga {

/// The headline and the findings of a map that has a scenario for an axis.
Summary summarizeScenarios(const SweepResult& result);

/// "1x is 272 GB/s a core". Empty unless the axis is a constant of one known target.
std::string ownValueText(const Axis& axis, const Grid& grid, const Overview& overview);

/// "12,345 items/s"
std::string throughputText(const Score& score);

constexpr std::string_view perCoreNote = "A latency is that of one physical NeuronCore. Throughput is a whole chip's, "
                                         "with a copy of the model on each core.";

/// For two scores on different targets: that a time is one core's, and each chip's throughput. Empty if the targets are
/// the same.
std::string targetsNote(const std::string& first, const Score& onFirst, const std::string& second,
                        const Score& onSecond);

} // namespace pga
