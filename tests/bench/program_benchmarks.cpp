// `pga sweep` as a user runs it, from start to exit.

#include "tests/bench/samples.h"
#include "tests/support/program.h"

#include <benchmark/benchmark.h>

#include <map>

namespace pga::bench {
namespace {

void runSweep(benchmark::State& state, const std::string& sample, const QStringList& options)
{
    const QStringList command{"sweep", test::toQString(sampleFile(sample))};
    std::string output;
    while (state.KeepRunning())
        output = runMeasured(state, command + options);

    static std::map<std::string, std::string> firstOutputs;
    if (!options.contains("--levels") && firstOutputs.try_emplace(sample, output).first->second != output)
        state.SkipWithError("the output differs from that of another sweep of this module");
}

void runProfile(benchmark::State& state, const std::string& sample)
{
    const QStringList command{"profile", test::toQString(sampleFile(sample))};
    while (state.KeepRunning())
        runMeasured(state, command);
}

void runOther(benchmark::State& state, const std::string& sample)
{
    const QStringList command{"sweep", test::toQString(sampleFile(sample)), "--jobs", "2"};
    while (state.KeepRunning())
        runMeasured(state, command, otherPga());
}

void add(const std::string& name, const std::string& sample, const QStringList& options)
{
    benchmark::RegisterBenchmark((name + "/" + sample).c_str(), runSweep, sample, options)->MinTime(2)->UseRealTime();
}

} // namespace

QString otherPga()
{
    return qEnvironmentVariable("PGA_AGAINST");
}

std::string runMeasured(benchmark::State& state, const QStringList& arguments, const QString& other)
{
    const QString program = other.isEmpty() ? test::pgaPath() : other;
    const test::Run run = test::runProgram("/usr/bin/time", QStringList{"--format=%M", program} + arguments);
    // Status 1 is an answer too: that nothing is feasible.
    if (run.status != 0 && run.status != 1)
        state.SkipWithError(run.err.c_str());
    const QString peakKilobytes = QString::fromStdString(run.err).trimmed().section('\n', -1);
    state.counters["peak_MB"] = peakKilobytes.toDouble() * 1024 / 1e6;
    return run.out;
}

void registerProgramBenchmarks()
{
    std::vector<std::string> samples = realSamples();
    samples.insert(samples.end(), {"20k", "200k"});
    for (const std::string& sample : samples) {
        add("sweep", sample, {});
        add("reference", sample, {"--reference"});
    }
    for (const std::string sample : {"long.neff", "50k"})
        benchmark::RegisterBenchmark(("open/" + sample).c_str(), runProfile, sample)->MinTime(2)->UseRealTime();
    add("sweep", "2000k", {});
    add("one_thread", "200k", {"--jobs", "1"});
    add("two_threads", "200k", {"--jobs", "2"});
    add("two_threads", "400k", {"--jobs", "2"});
    if (!otherPga().isEmpty())
        benchmark::RegisterBenchmark("other/400k", runOther, "400k")->UseRealTime();
    add("16_cells", "400k", {"--jobs", "2", "--levels", "2560,20480"});
}

} // namespace pga::bench
