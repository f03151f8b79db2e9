#pragma once

#include "core/explore/inspect/breakpoints.h"
#include "core/explore/inspect/inspection.h"

namespace pga {

/// How many entries of each long list `inspect` prints as text.
constexpr std::size_t listedEntries = 8;

template <typename Value>
std::span<const Value> headOf(const std::vector<Value>& values)
{
    return std::span(values).first(std::min(values.size(), listedEntries));
}

/// The module, and the score of this run.
std::string runText(const Inspection& inspection);
std::string tensorsText(const Inspection& inspection, std::span<const TensorId> tensors);
/// These two need a feasible run.
std::string lanesText(const Inspection& inspection);
std::string peakText(const Inspection& inspection);
std::string breakpointsText(const std::vector<Breakpoint>& breakpoints, Bytes level);

} // namespace pga
