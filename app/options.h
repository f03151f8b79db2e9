#pragma once

#include "app/command_line.h"
#include "core/explore/settings/settings.h"
#include "core/explore/threads/thread_pool.h"

namespace pga {

/// What both programs take from their command line.
struct Options {
    SweepSettings settings{.load = {.parting = Parting::IfLarge}};
    std::vector<std::string> varied{}; ///< For a suite, like the next.
    std::string records{};
    std::string compiled{}; ///< For the window, like the next.
    std::string measured{};
    std::size_t jobs = usualThreadCount();
};

// The flags of the settings come from their table.

/// --set, --target, --dim and the other options that say what the module is and where it runs.
void addModuleOptions(Arguments& arguments, SweepSettings& settings);
/// The axes, the splitter's settings and the goal.
void addSweepOptions(Arguments& arguments, SweepSettings& settings);
/// --vary and --records.
void addSuiteOptions(Arguments& arguments, std::vector<std::string>& varied, std::string& records);
void addCompiledOption(Arguments& arguments, std::string& file);
void addJobsOption(Arguments& arguments, std::size_t& jobs);

} // namespace pga
