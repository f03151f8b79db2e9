#pragma once

#include "core/explore/sweep/sweep_result.h"
#include "core/readers/input/load_options.h"

namespace pga {

constexpr std::size_t maxValuesPerKnob = 256;
/// For a level and for the budget.
constexpr Bytes maxPieceBytes{std::int64_t{1} << 40};
constexpr Threshold maxThreshold{100'000'000};
constexpr std::int64_t maxDimension = std::int64_t{1} << 40;
constexpr std::int64_t maxScheduleSeed = 4'294'967'295;

/// All that decides a sweep, but for its input. The commands, the window, the library and records each fill in one.
struct SweepSettings {
    LoadOptions load{};
    std::string target{}; ///< A name or a path. If empty, the module's `arch` decides.
    std::uint64_t schedule = 0; ///< Becomes Target::scheduleSeed.
    SplitLimits limits{};
    Grid grid = Grid::standard();
    Objective objective = Objective::Time;

    SweepResult emptyResult() const { return SweepResult(grid, objective); }
};

/// What a result rests on, beside its input. It goes into every report, record and export.
struct Premises {
    /// Those that took effect. The target is a name and never a path, and `parting` says whether it went by parts.
    SweepSettings settings{};
    std::vector<std::string> warnings{}; ///< What reading the input and the target had to assume.

    /// For a sweep whose grid or objective was chosen later.
    Premises of(const SweepResult& result) const
    {
        Premises own = *this;
        own.settings.grid = result.grid;
        own.settings.objective = result.objective;
        return own;
    }
};

/// Throws Error (BadSetting), whose place is the setting's key in a record. What passes can be swept, saved and read.
void validate(const SweepSettings& settings);

} // namespace pga
