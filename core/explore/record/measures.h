#pragma once

#include "core/explore/sensitivity/sensitivity.h"

#include <variant>

namespace pga {

/// One figure that a cell has. JSON, CSV, records, heatmaps and their tool tips all go by the table of these.
struct Measure {
    using Value = std::variant<std::int64_t, double, std::optional<bool>>; ///< A flag may be unknown.

    enum class Unit : std::uint8_t {
        Count,
        Ratio,
        Percent,
        Microseconds,
        Rate,
        Size,
        PartitionSize
    }; ///< Sizes are in bytes.
    enum class Better : std::uint8_t { Lower, Higher };
    /// The baseline has only a score, and a cell has a spread only once its schedules have been tested.
    enum class Part : std::uint8_t { Score, Cell, Spread };
    enum Outlet : std::uint8_t { Json = 1, Csv = 2, Record = 4, Heatmap = 8, ToolTip = 16 };

    struct Source {
        Part part;
        Value (*read)(const Cell&, const Spread&);
        void (*write)(Cell&, std::int64_t) = nullptr; ///< Null if it follows from the others.
    };

    std::string_view key; ///< In JSON, CSV and records. Other programs rely on it.
    std::string_view label; ///< In the window.
    Unit unit;
    Better better;
    unsigned outlets;
    Source source;
    std::string_view meaning{}; ///< For a figure that its unit does not explain.

    Value valueIn(const Cell& cell, const Spread& spread = {}) const { return source.read(cell, spread); }
    double numberIn(const Cell& cell, const Spread& spread = {}) const;
    /// With the fewest digits that read back the same, whatever the locale.
    std::string textIn(const Cell& cell) const;
};

/// In the order in which they are written and offered.
std::vector<const Measure*> measuresFor(Measure::Outlet outlet);

/// There must be one.
const Measure& measureWithKey(std::string_view key);

} // namespace pga
