#pragma once

#include "core/base/support/units.h"

#include <string>
#include <vector>

namespace pga {

/// The most that a split may multiply a tensor's written elements. Whole hundredths keep comparisons exact.
struct Threshold {
    std::int64_t hundredths = 100;

    double factor() const { return static_cast<double>(hundredths) / 100; }
    auto operator<=>(const Threshold&) const = default;
};

/// The two swept settings of the splitter. Without a level they split nothing, as for a kernel that is scored as
/// written.
struct Knobs {
    Bytes level{}; ///< Pieces grow until they have this many bytes per partition.
    Threshold threshold{};

    bool areSet() const { return level > Bytes(); }
    auto operator<=>(const Knobs&) const = default;
};

/// The grid's nearest cell to the settings in the compiler's logs.
constexpr Knobs stockKnobs{Bytes(10240), Threshold{205}};

/// The splitter's settings that a sweep holds fixed.
struct SplitLimits {
    Bytes budget{50000}; ///< The largest piece, in bytes per partition.
    std::vector<std::string> skip{}; ///< Names of tensors to leave whole.

    bool operator==(const SplitLimits&) const = default;
};

} // namespace pga
