#include "core/explore/sweep/rates.h"
#include "core/explore/sweep/sweep.h"
#include "core/graph/ir/text.h"
#include "tests/core/oracles/random_graph.h"
#include "tests/support/subjects.h"

#include <QTest>

#include <fmt/format.h>

#include <numeric>

using namespace pga;

namespace {

/// Empty if the baseline and the cells all take as long as the hardware must.
std::string faultOf(const Subject& subject)
{
    SweepResult result(Grid::ofKnobs({Bytes(256), Bytes(20480)}, {{105}, {280}}));
    SerialExecutor executor;
    sweep(subject, result, executor);
    std::vector<Score> scores{*result.baseline, result.stock->score};
    for (const std::optional<Cell>& cell : result.cells)
        scores.push_back(cell->score);
    const Cycles roofline = subject.overview.roofline.value().cycles();
    for (const Score& score : scores) {
        const Rates rates(subject.overview, subject.target(), score);
        if (score.feasible() && score.cycles < roofline)
            return fmt::format("{} cycles beat the roofline of {}", score.cycles.value, roofline.value);
        if (score.feasible()
            && (rates.teraflops > rates.peakTeraflops || rates.gigabytesPerSecond > rates.peakGigabytesPerSecond))
            return fmt::format("{} TFLOP/s or {} GB/s pass the peak", rates.teraflops, rates.gigabytesPerSecond);
    }
    return {};
}

} // namespace

class RooflineTest : public QObject {
    Q_OBJECT

private slots:
    /// The graphs have dead operators, and every other one has only a region of its results used. They are large enough
    /// that the fixed latencies hide nothing.
    void noCellBeatsItsRooflineAndNoRateItsPeak()
    {
        constexpr test::RandomSizes sizes{2'000'000, 500'000'000, 3};
        std::vector<std::uint32_t> seeds(200);
        std::iota(seeds.begin(), seeds.end(), 1);
        // These need only what lies in the padding, in an update, or in a part of a dynamic slice or a gather.
        seeds.insert(seeds.end(), {278, 422, 856, 1076, 1152, 3372, 3390, 6664, 6669, 8704});
        for (const std::uint32_t seed : seeds) {
            const Graph graph = test::randomGraph(seed, sizes);
            const Subject subject = test::subjectOf(seed % 2 == 0 ? test::withSlicedOutputs(graph, seed) : graph,
                                                    fmt::format("trn{}", 1 + seed % 3));
            if (subject.overview.stats.instructions > 20'000)
                continue;
            const std::string fault = faultOf(subject);
            QVERIFY2(fault.empty(),
                     fmt::format("seed {}: {}\n{}", seed, fault, graphText(*subject.model->graph)).c_str());
        }
    }
};

QTEST_APPLESS_MAIN(RooflineTest)
#include "tst_roofline.moc"
