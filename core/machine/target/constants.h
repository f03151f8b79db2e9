#pragma once

#include "core/machine/target/target.h"

#include <map>
#include <span>

namespace pga {

/// A number that describes a target. Target files, settings and axes all go by the table of these.
struct Constant {
    /// Which way lies the better hardware.
    enum class Better : std::uint8_t { Higher, Lower, Neither };

    struct Access {
        double (*read)(const Target&);
        void (*write)(Target&, double); ///< It rounds to what the target can hold.
        bool isWhole = true;
    };

    std::string_view key;
    Access access;
    Better better;
    std::int64_t least = 1;
    std::int64_t most = 1'000'000; ///< This keeps every product in the profiler inside 64 bits.
    /// Only of a plain name such as hbm_bandwidth, which follows from other constants and is in no file.
    std::string_view ownUnit{};

    bool isInFiles() const { return ownUnit.empty(); }
};

/// Those of the files, and then the plain names.
std::span<const Constant> targetConstants();
/// Null if there is none.
const Constant* constantWithKey(std::string_view key);

/// A decimal number, or such a multiple of a target's own value.
struct Amount {
    static constexpr std::int64_t one = 1'000'000;

    std::int64_t millionths = one;
    bool isRelative = false;

    double value() const { return static_cast<double>(millionths) / one; }
    /// "272" or "0.5x"
    std::string text() const;
    auto operator<=>(const Amount&) const = default;
};

/// By key.
using ConstantChanges = std::map<std::string, Amount, std::less<>>;

/// A plain name is applied last, so hbm_bandwidth holds whatever dma_engines is set to.
/// Throws Error (BadSetting) for a value that is out of range.
Target withConstants(Target target, const ConstantChanges& changes);

} // namespace pga
