#include "app/options.h"

#include "core/base/support/error.h"
#include "core/explore/sweep/settings_text.h"

namespace pga {
namespace {

/// A repeated list option adds to the list.
template <typename Value>
Arguments::Handler listHandler(std::vector<Value>& values, std::vector<Value> (*parse)(std::string_view))
{
    return [&values, parse, soFar = std::make_shared<std::string>()](const std::string& text) {
        *soFar += soFar->empty() ? text : ", " + text;
        values = parse(*soFar);
    };
}

} // namespace

void addModuleOptions(Arguments& arguments, SweepSettings& settings)
{
    arguments.addOption("--target", "NAME|FILE",
                        "trn1, trn2, trn3 or a target file (default: the module's arch, or trn1)", settings.target);
    arguments.addOption("--schedule", "N",
                        "Seed a variation of order, SBUF capacity and DMA latency (default: 0, none)",
                        [&](const std::string& text) {
                            settings.schedule = static_cast<std::uint64_t>(parseWholeNumber(text, 0, maxScheduleSeed));
                        });
    arguments.addOption("--dim", "NAME=N",
                        "Bind a symbolic dimension, or the trips of a loop that ends on data; repeatable",
                        [&](const std::string& text) {
                            for (const auto& [name, size] : parseBindings(text))
                                settings.load.dimensions[name] = size;
                        });
    arguments.addOption("--dtype", "TYPE",
                        "Give all of a graph's float32 values this type, inputs and outputs too: bf16 or f16",
                        [&](const std::string& text) { settings.load.floatType = parseFloatType(text); });
    arguments.addOption("--auto-cast", "MODE",
                        "Run float32 operators in bf16, as the compiler does: none (default), matmult or all",
                        [&](const std::string& text) { settings.load.autoCast = parseAutoCast(text); });
    arguments.addOption("--ops", "FIRST:LAST", "Take only this range of a graph's operators",
                        [&](const std::string& text) { settings.load.operators = parseOperatorRange(text); });
    arguments.addOption("--function", "NAME", "The BIR or StableHLO function to read, where there are several",
                        settings.load.function);
    arguments.addFlag("--parts", "Take a graph by parts, as one that is too large is taken anyway",
                      [&] { settings.load.parting = Parting::Always; });
    arguments.addFlag("--whole", "Take a graph as one module, or refuse it if it is too large for that",
                      [&] { settings.load.parting = Parting::Whole; });
    arguments.addOption("--part", "NAME", "Take only this one of a graph's parts, which a sweep lists",
                        settings.load.part);
}

void addSweepOptions(Arguments& arguments, SweepSettings& settings)
{
    arguments.addOption("--levels", "LIST", "Bytes per partition: A,B,C or FIRST:LAST:STEP (default: 2560:20480:2560)",
                        listHandler(settings.grid.levels, parseLevels));
    arguments.addOption("--thresholds", "LIST", "Duplication factors, written likewise (default: 1.05:2.8:0.25)",
                        listHandler(settings.grid.thresholds, parseThresholds));
    arguments.addOption("--budget", "BYTES", "The largest piece, per partition (default: 50000)",
                        [&](const std::string& text) { settings.limits.budget = parseBytes(text); });
    arguments.addOption("--skip", "NAME", "Leave this tensor whole; repeatable",
                        [&](const std::string& text) { settings.limits.skip.push_back(text); });
    arguments.addOption("--objective", "WHAT", "cycles, memeff or spill: what the winner is best at (default: cycles)",
                        [&](const std::string& text) { settings.objective = parseObjective(text); });
}

void addSuiteOptions(Arguments& arguments, std::vector<std::string>& varied, std::string& records)
{
    arguments.addOption("--vary", "NAME=A,B",
                        "Sweep each module with each target, auto-cast, dtype or size of a dimension; repeatable",
                        [&](const std::string& text) { varied.push_back(text); });
    arguments.addOption("--records", "DIR", "Keep a record of each module there, and resume from those that it has",
                        records);
}

void addJobsOption(Arguments& arguments, std::size_t& jobs)
{
    arguments.addOption("-j,--jobs", "N", "Threads (default: one for each core)", [&](const std::string& text) {
        jobs = static_cast<std::size_t>(parseWholeNumber(text, 1, 1024));
    });
}

} // namespace pga
