#pragma once

#include <QStringList>
#include <benchmark/benchmark.h>

#include <filesystem>
#include <string>
#include <vector>

namespace pga::bench {

/// Those of "conv12", "mlp4", "resnet50" and "gpt2" that are there. The last two are outside material; see
/// test::sharedPath.
std::vector<std::string> realSamples();

/// The file of a real sample, or of "20k", "200k" and so on: a generated module with that many instructions. Those are
/// written on first use, and removed at exit. "long.neff" is a generated NEFF of 50,000.
std::filesystem::path sampleFile(const std::string& name);

/// A public model that takes a while to sweep.
struct PublicModel {
    std::string name;
    std::string file; ///< For test::sharedPath.
    bool isLargeTransformer = false;
    QStringList options{};
};

/// Those that are there.
std::vector<PublicModel> realModels();

/// The build of `pga` that $PGA_AGAINST names, to compare with. Empty if there is none.
QString otherPga();

/// Runs `pga`, or another build of it, and gives its output. It notes the peak memory in the state, or a failure.
std::string runMeasured(benchmark::State& state, const QStringList& arguments, const QString& other = {});

void registerEngineBenchmarks();
void registerKernelBenchmarks();
void registerMapBenchmarks();
void registerModelBenchmarks();
void registerProgramBenchmarks();
void registerWindowBenchmarks();

} // namespace pga::bench
