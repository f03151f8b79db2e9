#include "app/options.h"

#include "core/explore/settings/axes.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/values.h"

#include <algorithm>

namespace pga {
namespace {

void addFlagsOf(std::initializer_list<Stage> stages, Arguments& arguments, SweepSettings& settings)
{
    for (const Setting& setting : settingTable()) {
        if (!setting.valueName.empty() && std::ranges::count(stages, setting.stage) > 0)
            arguments.addOption("--" + setting.name, setting.valueName, setting.help,
                                [&](const std::string& text) { setting.set(settings, text); });
    }
}

} // namespace

void addModuleOptions(Arguments& arguments, SweepSettings& settings)
{
    arguments.addOption("--dim", "NAME=N",
                        "Bind a symbolic dimension, or the trips of a loop that ends on data; repeatable. N may be a "
                        "formula of others, such as past+seq",
                        [&](const std::string& text) { bindDimensions(settings, text); });
    // It is handled before --set and the axes, since they need to know that the file is a kernel.
    arguments.addOption("--arg", "NAME=VALUE",
                        "A kernel's tensor, as in x=bf16[512,N], or a scalar or a constant, as in TILES=4; repeatable",
                        [&](const std::string& text) { bindArgument(settings, text); });
    addFlagsOf({Stage::Read, Stage::Lower, Stage::Schedule}, arguments, settings);
    arguments.addFlag("--parts", "Take a graph by parts, as one that is too large is taken anyway",
                      [&] { settings.load.parting = Parting::Always; });
    arguments.addFlag("--whole", "Take a graph as one module, or refuse it if it is too large for that",
                      [&] { settings.load.parting = Parting::Whole; });
    arguments.addOption("--set", "NAME=VALUE",
                        "Any setting or dimension, such as hbm_bandwidth=2x; repeatable. `pga settings` lists them",
                        [&](const std::string& text) { assign(settings, parseAssignment(text)); });
}

void addSweepOptions(Arguments& arguments, SweepSettings& settings)
{
    const auto flags = std::make_shared<GridFlags>();
    const auto add = [&](const std::string& name, std::string GridFlags::* member, const std::string& help) {
        const bool isList = member == &GridFlags::levels || member == &GridFlags::thresholds;
        arguments.addOption(name, isList ? "LIST" : "NAME=LIST", help,
                            [&settings, flags, member, isList](const std::string& text) {
                                std::string& soFar = (*flags).*member;
                                if (text.empty() || (!isList && !soFar.empty()))
                                    refuseValue(text, isList ? "a list" : "the one setting of this axis");
                                soFar += soFar.empty() ? text : ", " + text; // A repeated list adds to the first.
                                settings.grid = gridOf(*flags, settings.load);
                            });
    };
    add("--rows", &GridFlags::rows,
        "Any setting as an axis: batch=1,8,32 or hbm_bandwidth=0.5x,1x,2x. A name alone takes its usual values");
    add("--columns", &GridFlags::columns, "The other axis. One alone gives a curve (default: level against threshold)");
    add("--levels", &GridFlags::levels, "Bytes per partition: A,B,C or FIRST:LAST:STEP (default: 2560:20480:2560)");
    add("--thresholds", &GridFlags::thresholds, "Duplication factors, written likewise (default: 1.05:2.8:0.25)");
    addFlagsOf({Stage::Split, Stage::Plan, Stage::Rank}, arguments, settings);
}

void addSuiteOptions(Arguments& arguments, std::vector<std::string>& varied, std::string& records)
{
    arguments.addOption("--vary", "NAME=A,B", "Sweep each module with each of these values of a setting; repeatable",
                        [&](const std::string& text) { varied.push_back(text); });
    arguments.addOption("--records", "DIR", "Keep a record of each module there, and resume from those that it has",
                        records);
}

void addCompiledOption(Arguments& arguments, std::string& file)
{
    arguments.addOption("--compiled", "FILE.neff",
                        "Set the real compiler's result beside the winner (default: the NEFF beside the graph)", file);
}

void addJobsOption(Arguments& arguments, std::size_t& jobs)
{
    arguments.addOption("-j,--jobs", "N", "Threads (default: one for each core)",
                        [&](const std::string& text) { jobs = parseJobs(text); });
}

} // namespace pga
