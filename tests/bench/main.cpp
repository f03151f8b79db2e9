// Runs the benchmarks, and then prints the tables of docs/performance.md.

#include "app/heap.h"
#include "tests/bench/samples.h"

#include <QApplication>
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace {

/// Keeps each result: milliseconds under "NAME", and counters under "NAME:COUNTER".
class Results : public benchmark::ConsoleReporter {
public:
    Results()
        : ConsoleReporter(OO_None)
    {
    }

    void ReportRuns(const std::vector<Run>& runs) override
    {
        ConsoleReporter::ReportRuns(runs);
        for (const Run& run : runs) {
            failed = failed || run.error_occurred;
            if (run.error_occurred || (run.run_type == Run::RT_Aggregate && run.aggregate_name != "median"))
                continue;
            m_values[run.run_name.function_name] = run.GetAdjustedRealTime();
            for (const auto& [name, counter] : run.counters)
                m_values[run.run_name.function_name + ":" + name] = counter.value;
        }
    }

    /// NaN if it was not run.
    double operator[](const std::string& name) const { return m_values.contains(name) ? m_values.at(name) : NAN; }

    bool failed = false;

private:
    std::map<std::string, double> m_values;
};

/// A dash for what was not run.
std::string shown(double value, int decimals, std::string_view unit)
{
    return std::isnan(value) ? "–" : fmt::format("{:.{}f}{}", value, decimals, unit);
}

void printModels(const Results& results)
{
    fmt::print("\n| Model | One thread | Two threads | Two against one | Against $PGA_AGAINST |\n"
               "|---|--:|--:|--:|--:|\n");
    for (const bool isLarge : {true, false}) {
        std::array<double, 2> products{1, 1};
        double count = 0;
        for (const pga::bench::PublicModel& model : pga::bench::realModels()) {
            const double one = results["model/1_thread/" + model.name];
            const double two = results["model/2_threads/" + model.name];
            if (model.isLargeTransformer != isLarge || std::isnan(one))
                continue;
            const std::array gains{one / two, results["model/other/" + model.name] / one};
            fmt::print("| {} | {} | {} | {} | {} |\n", model.name, shown(one / 1000, 2, " s"),
                       shown(two / 1000, 2, " s"), shown(gains[0], 2, "×"), shown(gains[1], 2, "×"));
            std::ranges::transform(products, gains, products.begin(), std::multiplies());
            ++count;
        }
        if (count > 0)
            fmt::print("| Their geometric mean | | | {} | {} |\n", shown(std::pow(products[0], 1 / count), 2, "×"),
                       shown(std::pow(products[1], 1 / count), 2, "×"));
    }
}

void printFigures(const Results& results)
{
    const auto row = [](const std::string& figure, double value, std::string_view unit) {
        if (!std::isnan(value))
            fmt::print("| {} | {:.{}f}{} |\n", figure, value, unit == "×" ? 1 : 0, unit);
    };
    const auto ratio = [&](const std::string& figure, const std::string& above, const std::string& below) {
        row(figure, results[above] / results[below], "×");
        return results[above] / results[below];
    };
    const auto speedUp = [&](const std::string& sample) {
        return ratio("Against --reference, " + sample, "reference/" + sample, "sweep/" + sample);
    };

    fmt::print("\n| Figure | Measured |\n|---|--:|\n");
    const std::vector<std::string> samples = pga::bench::realSamples();
    double logSum = 0;
    for (const std::string& sample : samples)
        logSum += std::log(speedUp(sample));
    row("Their geometric mean", std::exp(logSum / static_cast<double>(samples.size())), "×");
    for (const std::string& sample : samples) {
        row("Findings against the sweep, " + sample, results["advise/" + sample + ":findings"], "×");
        row("Remedies against the sweep, " + sample, results["advise/" + sample + ":remedies"], "×");
    }
    speedUp("20k");
    speedUp("200k");
    ratio("Time, 200k against 20k", "sweep/200k", "sweep/20k");
    ratio("Time, 2000k against 200k", "sweep/2000k", "sweep/200k");
    ratio("Memory, 200k against 20k", "sweep/200k:peak_MB", "sweep/20k:peak_MB");
    ratio("Memory, 2000k against 200k", "sweep/2000k:peak_MB", "sweep/200k:peak_MB");
    ratio("Two threads against one, 200k", "one_thread/200k", "two_threads/200k");
    ratio("Reading BIR against parsing alone, 20k", "read/20k", "simdjson/20k");
    ratio("Reading BIR against parsing alone, 400k", "read/400k", "simdjson/400k");
    ratio("Opening and replaying a NEFF against profiling BIR, 50k", "open/long.neff", "open/50k");
    row("Peak memory, 400k, 64 cells", results["two_threads/400k:peak_MB"], " MB");
    row("The same with $PGA_AGAINST", results["other/400k:peak_MB"], " MB");
    row("Peak memory, 400k, 16 cells", results["16_cells/400k:peak_MB"], " MB");
    ratio("A map against its 64 runs: two constants", "apart/constants", "map/constants");
    ratio("A map against its 64 runs: batch and sequence", "apart/sizes", "map/sizes");
    row("Peak memory, two constants, 64 cells", results["map/constants:peak_MB"], " MB");
    row("Peak memory, two constants, 1,024 cells", results["map/1024_cells:peak_MB"], " MB");
    row("Tracing a kernel of nki", results["trace/nki:instructions"], " instructions/s");
    row("Tracing a kernel of neuronxcc.nki", results["trace/neuronxcc:instructions"], " instructions/s");
    ratio("A kernel's map, two threads against one", "kernel_map/1_thread", "kernel_map/2_threads");
    row("Its peak memory, one thread", results["kernel_map/1_thread:peak_MB"], " MB");
    row("Its peak memory, the largest cell alone", results["kernel_map/largest_cell:peak_MB"], " MB");
    ratio("First cell on screen against one cell, 400k", "window/400k:first_cell_ms", "cell/400k");
    row("Longest stall, 400k", results["window/400k:stall_ms"], " ms");
    row("Longest stall, 50,000 operators", results["window/operators:stall_ms"], " ms");
    row("Time to stop, 400k", results["window/400k:stop_ms"], " ms");
}

} // namespace

int main(int argc, char** argv)
{
    pga::keepFreedMemory();
    qputenv("QT_QPA_PLATFORM", "offscreen");
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 2;
    const QApplication application(argc, argv);
    benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
    pga::bench::registerEngineBenchmarks();
    pga::bench::registerProgramBenchmarks();
    pga::bench::registerModelBenchmarks();
    pga::bench::registerMapBenchmarks();
    pga::bench::registerKernelBenchmarks();
    pga::bench::registerWindowBenchmarks();

    Results results;
    benchmark::RunSpecifiedBenchmarks(&results);
    printModels(results);
    printFigures(results);
    return results.failed ? 1 : 0;
}
