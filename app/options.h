#pragma once

#include "app/command_line.h"
#include "core/explore/sweep/settings.h"
#include "core/explore/threads/thread_pool.h"

namespace pga {

/// What both programs take from their command line.
struct Options {
    SweepSettings settings{.load = {.parting = Parting::IfLarge}};
    std::vector<std::string> varied{}; ///< For a suite, like the next.
    std::string records{};
    std::size_t jobs = usualThreadCount();
};

/// --target, --dim and the other options that say what the module is and where it runs.
void addModuleOptions(Arguments& arguments, SweepSettings& settings);

/// --levels, --thresholds, --budget, --skip and --objective.
void addSweepOptions(Arguments& arguments, SweepSettings& settings);
/// --vary and --records.
void addSuiteOptions(Arguments& arguments, std::vector<std::string>& varied, std::string& records);
void addJobsOption(Arguments& arguments, std::size_t& jobs);

} // namespace pga
