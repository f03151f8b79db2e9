// A map of two settings, against one `pga sweep` for each of its cells.

#include "core/explore/settings/axes.h"
#include "tests/bench/samples.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <benchmark/benchmark.h>

namespace pga::bench {
namespace {

struct Map {
    std::string file;
    GridFlags axes;
    QStringList given{};

    QStringList command() const { return QStringList{"sweep", test::toQString(test::sharedPath(file))} + given; }
};

void runMap(benchmark::State& state, const Map& map)
{
    const QStringList axes{"--rows", map.axes.rows.c_str(), "--columns", map.axes.columns.c_str()};
    while (state.KeepRunning())
        runMeasured(state, map.command() + axes);
}

void runCellsApart(benchmark::State& state, const Map& map)
{
    const Grid grid = gridOf(map.axes);
    while (state.KeepRunning()) {
        for (const CellId cell : grid.cells()) {
            QStringList settings{"--level=10240", "--threshold=2.05"};
            for (const auto& [name, value] : grid.pointOf(cell))
                settings += QString("--set=%1=%2").arg(name.c_str(), value.c_str());
            runMeasured(state, map.command() + settings);
        }
    }
}

} // namespace

void registerMapBenchmarks()
{
    const auto add = [](const char* name, void (*run)(benchmark::State&, const Map&), const Map& map) {
        if (std::filesystem::exists(test::sharedPath(map.file)))
            benchmark::RegisterBenchmark(name, run, map)->MinTime(4)->UseRealTime();
    };
    const Map constants{"models/light_resnet50.onnx", {"sbuf_usable", "hbm_bandwidth"}};
    add("map/constants", runMap, constants);
    add("apart/constants", runCellsApart, constants);
    add("map/1024_cells", runMap, {constants.file, {"sbuf_usable=0.125x:4x:0.125x", "hbm_bandwidth=0.125x:4x:0.125x"}});

    const Map sizes{"models/genai_gpt2_fused.onnx",
                    {"batch_size=1:8:1", "seq_len=16:128:16"},
                    {"--dim=past_seq_len=128", "--dim=total_seq_len=past_seq_len+seq_len"}};
    add("map/sizes", runMap, sizes);
    add("apart/sizes", runCellsApart, sizes);
}

} // namespace pga::bench
