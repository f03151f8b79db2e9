#include "core/explore/settings/axes.h"
#include "core/explore/sweep/questions.h"
#include "core/explore/sweep/sweep.h"
#include "core/explore/sweep/trends.h"
#include "core/explore/threads/pool_executor.h"
#include "core/graph/ir/text.h"
#include "tests/support/errors.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>

using namespace pga;

namespace {

/// `rows` tokens through bfloat16 weights of 2048 by 2048.
Subject matmulOf(int rows)
{
    return test::subjectOf(
        parseGraphText(fmt::format("x = parameter -> bfloat16[{0},2048]\n"
                                   "w = weights -> bfloat16[2048,2048]\n"
                                   "y = dot x w lhs_contracting=1 rhs_contracting=0 -> bfloat16[{0},2048]\n"
                                   "output y\n",
                                   rows)));
}

SweepResult mapOf(const Subject& subject, const Grid& grid)
{
    SweepResult result(grid);
    PoolExecutor executor(2);
    sweep(subject, result, executor);
    return result;
}

} // namespace

/// Maps over other hardware and other problems, and what is said of them.
class ScenariosTest : public QObject {
    Q_OBJECT

private slots:
    void aTrendSaysWhatAnAxisShows_data()
    {
        QTest::addColumn<QString>("axis");
        QTest::addColumn<QList<int>>("latencies");
        QTest::addColumn<int>("reference");
        QTest::addColumn<QString>("text");
        const QString rates = "bandwidth=0.25x,0.5x,1x,2x,4x";
        QTest::newRow("pays") << rates << QList{400, 200, 100, 50, 25} << 2
                              << "More HBM bandwidth pays: 4x is 4.0 times as fast as 1x.";
        QTest::newRow("pays up to a knee") << rates << QList{400, 200, 100, 80, 79} << 2
                                           << "More HBM bandwidth pays, up to 2x: 2x is 1.25 times as fast as 1x.";
        QTest::newRow("the knee is a clear gain")
            << rates << QList{400, 200, 100, 98, 95} << 2 << "More HBM bandwidth pays: 4x is 1.05 times as fast as 1x.";
        QTest::newRow("less would do")
            << rates << QList{250, 102, 100, 99, 99} << 2
            << "More HBM bandwidth does not pay, and 0.5x would do; at 0.25x the run takes 2.5 times as long.";
        QTest::newRow("flat") << rates << QList{103, 100, 100, 101, 99} << 2
                              << "HBM bandwidth hardly matters from 0.25x to 4x.";
        QTest::newRow("less is better") << "dma_latency=0.5x,1x,2x" << QList{50, 100, 200} << 1
                                        << "Less dma_latency pays: 0.5x is 2.0 times as fast as 1x.";
        // The throughputs are in the ratios 1, 2, 3.2 and 3.3.
        QTest::newRow("a batch")
            << "batch=1,2,4,8" << QList{100, 100, 125, 242} << 0
            << "The knee is at batch=4: 3.2 times the throughput of batch=1, for 1.25 times the latency.";
        QTest::newRow("a length") << "seq=128,256" << QList{100, 300} << 0
                                  << "seq=256 takes 3.0 times as long as seq=128.";
    }
    void aTrendSaysWhatAnAxisShows()
    {
        QFETCH(const QString, axis);
        QFETCH(const QList<int>, latencies);
        QFETCH(const int, reference);
        QFETCH(const QString, text);
        const Grid grid = gridOf({.rows = axis.toStdString()});
        Paces paces;
        for (const int latency : latencies) {
            const double items = grid.rows.name == "batch" ? std::stod(grid.rows.values[paces.size()]) : 1;
            paces.add(Pace{static_cast<double>(latency), items / latency});
        }
        QCOMPARE(QString::fromStdString(
                     test::joinedLines(trendsOf(grid, paces, CellId(static_cast<std::size_t>(reference))))),
                 text + '\n');
    }

    void theResourceThatLimitsARunIsTheOneThatPays()
    {
        // At 272 GB/s and 92 TFLOP/s, the two balance at about 340 rows.
        const Grid grid = gridOf({.rows = "peak_rate=0.5x,1x", .columns = "bandwidth=0.5x,1x"});
        for (const int rows : {8, 4096}) {
            const SweepResult result = mapOf(matmulOf(rows), grid);
            const auto loss = [&](std::size_t cell) {
                return static_cast<double>(result.cells[CellId(cell)]->score.cycles.value)
                    / static_cast<double>(result.cells[CellId(3)]->score.cycles.value);
            };
            QCOMPARE_GT(loss(rows == 8 ? 2 : 1), 1.8);
            QCOMPARE_LT(loss(rows == 8 ? 1 : 2), 1.25);
        }
    }

    void aFlatMapLeadsToOneThatIsNot()
    {
        for (const int rows : {8, 4096}) {
            const Subject subject = matmulOf(rows);
            const auto next = questionAfterFlatMap(subject.overview, mapOf(subject, Grid::standard()));
            QVERIFY(next && next->grid);
            QCOMPARE(next->name, rows == 8 ? "SBUF against bandwidth" : "Peak rate against bandwidth");
        }
    }
};

QTEST_GUILESS_MAIN(ScenariosTest)
#include "tst_scenarios.moc"
