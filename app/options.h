#pragma once

#include "app/command_line.h"
#include "core/base/target/target.h"
#include "core/explore/sweep/sweep_result.h"
#include "core/frontend/load/load.h"

namespace pga {

/// The settings that both programs take.
struct Options {
    LoadOptions load;
    std::string target; ///< A name or a path. If empty, the module's `arch` decides.
    std::uint64_t schedule = 0; ///< Becomes Target::scheduleSeed.
    Grid grid = Grid::standard();
    SplitLimits limits;
    Objective objective = Objective::Time;
    int jobs = defaultJobs();

    static int defaultJobs();
    /// Throws Error.
    Target targetFor(const Module& module) const;
};

/// --target, --dim and the other options that say what the module is and where it runs.
void addModuleOptions(Arguments& arguments, Options& options);

/// --levels, --thresholds, --budget, --skip, --objective and --jobs.
void addSweepOptions(Arguments& arguments, Options& options);
void addJobsOption(Arguments& arguments, Options& options);

} // namespace pga
