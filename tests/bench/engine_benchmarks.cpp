// The engine's stages, each on its own.

#include "core/base/support/files.h"
#include "core/explore/diagnose/remedies.h"
#include "core/explore/load/load.h"
#include "core/explore/sweep/sweep.h"
#include "core/passes/profile/profile.h"
#include "core/readers/bir/bir_reader.h"
#include "tests/bench/samples.h"
#include "tests/support/load_file.h"
#include "tests/support/subjects.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <chrono>

namespace pga::bench {
namespace {

Study studyOf(const std::string& sample)
{
    return {test::moduleOf(test::loadFile(sampleFile(sample))), loadTarget("trn1")};
}

void parseOnly(benchmark::State& state, const std::string& sample)
{
    const simdjson::padded_string text(readFile(sampleFile(sample)));
    while (state.KeepRunning()) {
        simdjson::dom::parser parser;
        benchmark::DoNotOptimize(parser.parse(text).error());
    }
}

void read(benchmark::State& state, const std::string& sample)
{
    const std::string text = readFile(sampleFile(sample));
    while (state.KeepRunning())
        benchmark::DoNotOptimize(readBir(text));
}

void analyse(benchmark::State& state, const std::string& sample)
{
    const Study study = studyOf(sample);
    while (state.KeepRunning())
        benchmark::DoNotOptimize(Study(study.sharedModule(), study.target()));
}

/// The cell that a sweep starts with, once its level is grouped.
void oneCell(benchmark::State& state, const std::string& sample)
{
    const Study study = studyOf(sample);
    const Knobs knobs = test::knobsAt(Grid::standard(), CellId(0));
    study.splitter().plan(knobs);
    while (state.KeepRunning())
        benchmark::DoNotOptimize(profile(*study.apply(study.splitter().plan(knobs)).analysis, study.target()));
}

void stockSplit(benchmark::State& state, const std::string& sample)
{
    const Study study = studyOf(sample);
    const Plan plan = study.splitter().plan(stockKnobs);
    while (state.KeepRunning())
        benchmark::DoNotOptimize(split(study.analysis(), plan));
}

void stockSplitAndFuse(benchmark::State& state, const std::string& sample)
{
    const Study study = studyOf(sample);
    const Plan plan = study.splitter().plan(stockKnobs);
    while (state.KeepRunning())
        benchmark::DoNotOptimize(study.apply(plan));
}

void stockProfile(benchmark::State& state, const std::string& sample)
{
    const Study study = studyOf(sample);
    const FusedModule fused = study.apply(study.splitter().plan(stockKnobs));
    while (state.KeepRunning())
        benchmark::DoNotOptimize(profile(*fused.analysis, study.target()));
}

/// On one thread, and with the file already open. The findings start from the winner's inspection, which the window
/// makes for its views anyway.
void findingsAgainstSweep(benchmark::State& state, const std::string& sample)
{
    const auto millisecondsOf = [](const auto& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    };
    while (state.KeepRunning()) {
        const Subject subject = openSubject(readInput(sampleFile(sample)), {});
        SerialExecutor executor;
        SweepResult result;
        const double swept = millisecondsOf([&] { result = sweepOf(subject, executor); });
        const auto run = inspect(subject.study(), splittingFor(Advice::Winner, result));
        Diagnosis diagnosis;
        const double found = millisecondsOf([&] { diagnosis = diagnose(subject, run->splitting, executor, {}, run); });
        state.counters["findings"] = found / swept;
        state.counters["remedies"] =
            millisecondsOf([&] { findRemedies(subject, result, diagnosis, executor); }) / swept;
    }
}

} // namespace

void registerEngineBenchmarks()
{
    using Stage = std::pair<std::string, void (*)(benchmark::State&, const std::string&)>;
    for (const auto& [name, run] :
         {Stage{"simdjson", parseOnly}, Stage{"read", read}, Stage{"analyse", analyse}, Stage{"cell", oneCell},
          Stage{"split", stockSplit}, Stage{"split_fuse", stockSplitAndFuse}, Stage{"profile", stockProfile}}) {
        for (const std::string sample : {"20k", "400k"})
            benchmark::RegisterBenchmark(fmt::format("{}/{}", name, sample).c_str(), run, sample)
                ->MinTime(1)
                ->UseRealTime();
    }
    for (const std::string& sample : realSamples())
        benchmark::RegisterBenchmark(("advise/" + sample).c_str(), findingsAgainstSweep, sample)->UseRealTime();
}

} // namespace pga::bench
