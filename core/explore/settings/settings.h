#pragma once

#include "core/explore/settings/goal.h"
#include "core/explore/settings/grid.h"
#include "core/machine/target/constants.h"
#include "core/readers/input/load_options.h"

namespace pga {

constexpr std::int64_t maxScheduleSeed = 4'294'967'295;

/// All that decides a sweep, but for its input. setting_table.h gives each member its name.
struct SweepSettings {
    LoadOptions load{};
    std::string target{}; ///< A name or a path. If empty, the module's `arch` decides.
    std::uint64_t schedule = 0; ///< Becomes Target::scheduleSeed.
    SplitLimits limits{};
    Grid grid = Grid::standard();
    Goal goal{};
    ConstantChanges constants{};
    // A knob that is neither set nor an axis is the stock cell's. A kernel with neither is scored as it is written.
    std::optional<Bytes> level{};
    std::optional<Threshold> threshold{};

    Knobs knobs() const;
    /// Those of the stock cell of a sweep over `swept`.
    Knobs stockKnobsOn(const Grid& swept) const;
    bool operator==(const SweepSettings&) const = default;
};

/// What a result rests on, beside its input. It goes into every report, record and export.
struct Premises {
    /// Those that took effect. The target is a name and never a path, and `parting` says whether it went by parts.
    SweepSettings settings{};
    std::vector<std::string> warnings{}; ///< What reading the input and the target had to assume.
};

/// Throws Error (BadSetting), whose place is the setting's key in a record. What passes can be swept, saved and read.
void validate(const SweepSettings& settings);

/// A knob that is set has only that value on its axis.
SweepSettings withGridNarrowed(SweepSettings settings);

/// Of a knob that is an axis, each cell says the value.
SweepSettings withoutKnobsOfAxes(SweepSettings settings);

/// For an input that has turned out to be this kernel: names its function, and tells parameters from dimensions.
/// Throws Error (BadSetting).
SweepSettings settingsForKernel(SweepSettings settings, const nki::Kernel& kernel);

/// A dimension that is an axis needs a size outside the grid too, for the baseline and the stock cell. If it has none,
/// it gets the axis's first.
SweepSettings withAxesBound(SweepSettings settings);

/// The settings of one cell. They have no grid.
SweepSettings settingsAt(SweepSettings settings, const Point& point);

} // namespace pga
