// Tracing kernels of both interfaces, and a map whose cells are each traced.

#include "core/explore/load/load.h"
#include "tests/bench/samples.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <benchmark/benchmark.h>

namespace pga::bench {
namespace {

/// With the start of Python, the rules, and for the older interface the rewrites.
void runTrace(benchmark::State& state, const char* file, const LoadOptions& options)
{
    const Model model = readModel(decoded(readNamedInput(test::sourcePath(file))));
    const Target target = loadTarget("trn2");
    double instructions = 0;
    while (state.KeepRunning())
        instructions +=
            static_cast<double>(lowerModel(model, file, target, options).parts.front().module->instructions.size());
    state.counters["instructions"] = benchmark::Counter(instructions, benchmark::Counter::kIsRate);
}

void runKernelMap(benchmark::State& state, const char* axes, const char* jobs)
{
    const QStringList command{"sweep", test::toQString(test::sourcePath("resources/examples/matmul.py")),
                              "--arg=lhsT=bf16[8192,4096]", "--arg=rhs=bf16[8192,8192]", jobs};
    while (state.KeepRunning())
        runMeasured(state, command + QString(axes).split(' '));
}

} // namespace

void registerKernelBenchmarks()
{
    const auto add = [](const char* name, auto run, const auto&... given) {
        benchmark::RegisterBenchmark(name, run, given...)->MinTime(4)->UseRealTime();
    };
    add("trace/nki", runTrace, "resources/examples/matmul.py",
        LoadOptions{.function = "matmul", .arguments = {{"lhsT", "bf16[8192,4096]"}, {"rhs", "bf16[8192,8192]"}}});
    add("trace/neuronxcc", runTrace, "tests/cases/kernels/older.py",
        LoadOptions{.function = "ragged_softmax", .arguments = {{"x", "f32[1800000,512]"}}});
    add("kernel_map/largest_cell", runKernelMap, "--rows=TILES_M=1", "-j1");
    add("kernel_map/1_thread", runKernelMap, "--rows=TILES_M=1,2,4,8 --columns=TILES_N=1,2,4,8", "-j1");
    add("kernel_map/2_threads", runKernelMap, "--rows=TILES_M=1,2,4,8 --columns=TILES_N=1,2,4,8", "-j2");
}

} // namespace pga::bench
