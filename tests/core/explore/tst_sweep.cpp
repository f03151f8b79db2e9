#include "core/base/support/stop.h"
#include "core/explore/sweep/summary.h"
#include "core/explore/sweep/sweep.h"
#include "tests/support/errors.h"
#include "tests/support/sketch.h"
#include "tests/support/subjects.h"

#include <QTest>

#include <numeric>

using namespace pga;

namespace {

Score scoreOf(std::int64_t cycles, std::int64_t hbmBytes = 100, std::int64_t spillBytes = 0)
{
    return {
        .cycles = Cycles(cycles), .ioBytes = Bytes(100), .hbmBytes = Bytes(hbmBytes), .spillBytes = Bytes(spillBytes)};
}

/// Levels 1 and 2 against thresholds 1 and 2, in grid order. Each cell has a plan of its own.
SweepResult resultOf(const std::array<Score, 4>& scores, Objective objective = Objective::Time)
{
    SweepResult result(Grid::ofKnobs({Bytes(1), Bytes(2)}, {{100}, {200}}), objective);
    for (const CellId id : result.grid.cells())
        result.cells[id] = {test::knobsAt(result.grid, id), scores.at(id.value), id.value, 1};
    return result;
}

std::string findingsOf(const SweepResult& result)
{
    const std::vector<std::string> findings = summarize(result).findings;
    return std::accumulate(findings.begin(), findings.end(), std::string());
}

Study haloStudy()
{
    return {test::twoLayers(24, 640, 1), loadTarget("trn1")};
}

SweepResult swept(const Study& study, SweepResult result = SweepResult(), const SweepListener& listener = {},
                  const std::stop_token& stop = {})
{
    SerialExecutor executor;
    sweep(test::subjectOf(study), result, executor, listener, stop);
    return result;
}

std::ptrdiff_t finishedCellsOf(const SweepResult& result)
{
    return std::ranges::count_if(result.cells, &std::optional<Cell>::has_value);
}

} // namespace

class SweepTest : public QObject {
    Q_OBJECT

private slots:
    void tiesGoToMemeffThenThresholdThenLevel()
    {
        const Score infeasible{.reason = "too large"};
        QCOMPARE(winnerOf(resultOf({infeasible, scoreOf(9), scoreOf(8, 500), scoreOf(9)})), CellId(2));
        QCOMPARE(winnerOf(resultOf({scoreOf(9, 200), scoreOf(9, 200), scoreOf(9, 200), scoreOf(9)})), CellId(3));
        QCOMPARE(winnerOf(resultOf({infeasible, scoreOf(9), scoreOf(9), scoreOf(9)})), CellId(2));
        QCOMPARE(winnerOf(resultOf({scoreOf(9), scoreOf(9), scoreOf(9), scoreOf(9)})), CellId(0));
        QVERIFY(!winnerOf(resultOf({infeasible, infeasible, infeasible, infeasible})).valid());
    }

    void theObjectiveComesFirst()
    {
        const std::array scores{scoreOf(5, 400, 9), scoreOf(7, 150, 9), scoreOf(9, 300, 0), scoreOf(8, 300, 0)};
        QCOMPARE(winnerOf(resultOf(scores, Objective::Memeff)), CellId(1));
        QCOMPARE(winnerOf(resultOf(scores, Objective::Spill)), CellId(3));
    }

    void nearTiesEndAtFourPercent()
    {
        QVERIFY(nearTiesOf(resultOf({scoreOf(1041), scoreOf(1000), scoreOf(1040), scoreOf(2000)}))
                == std::vector{CellId(2)});
    }

    void theLogLineIsTheOriginals()
    {
        SweepResult result;
        result.cells[CellId(1)] = {.score = {.cycles = Cycles(175405), .ioBytes = Bytes(61), .hbmBytes = Bytes(182)}};
        result.cells[result.stockId] = {.score = {.reason = "too large"}};
        QCOMPARE(logLine(result, CellId(1)), "(PGA) memeff = 0.335165, cycles = 175405 --> (2560, 1.3)");
        QCOMPARE(logLine(result, result.stockId), "(PGA) memeff = -1, cycles = -1 --> (10240, 2.05)");
    }

    void theSummaryTellsWhatUsersMustKnow()
    {
        SweepResult result = resultOf({scoreOf(900), scoreOf(900), scoreOf(800), scoreOf(800)});
        result.stock = {stockKnobs, scoreOf(1000)};
        result.baseline = scoreOf(600);
        result.cells[CellId(2)]->score.approximatedCycles = Cycles(80);
        for (const char* finding : {"1 other cell is a near-tie", "edge (highest level)",
                                    "The threshold changes nothing", "10.0% of the winner's"})
            VERIFY_CONTAINS(findingsOf(result), finding);
        QCOMPARE(summarize(result, {.isLowered = true}).caveats.size(), summarize(result).caveats.size() + 1);
    }

    void theHeadlineSaysWhatToDo_data()
    {
        QTest::addColumn<int>("stock");
        QTest::addColumn<int>("baseline");
        QTest::addColumn<QString>("advice");
        QTest::addColumn<QString>("headline");
        QTest::newRow("a clear gain") << 1250 << 2000 << "winner"
                                      << "Use the winner (2, 1): 20.0% fewer cycles than the stock cell (10240, 2.05).";
        QTest::newRow("just past a tie")
            << 1041 << 962 << "winner"
            << "Use the winner (2, 1): 3.9% fewer cycles than the stock cell (10240, 2.05).";
        QTest::newRow("a near-tie")
            << 1040 << 2000 << "stock"
            << "Keep the stock cell (10240, 2.05). The winner (2, 1) is a near-tie: 3.8% fewer cycles than stock.";
        QTest::newRow("stock, off the grid, is best") << 500 << 750 << "stock"
                                                      << "Keep the stock cell (10240, 2.05): no cell does better.";
        QTest::newRow("splitting loses") << 1000 << 750 << "baseline"
                                         << "Split nothing: 25.0% fewer cycles than the winner (2, 1).";
    }

    void theHeadlineSaysWhatToDo()
    {
        QFETCH(int, stock);
        QFETCH(int, baseline);
        SweepResult result = resultOf({scoreOf(1500), scoreOf(1500), scoreOf(1000), scoreOf(1000)});
        QVERIFY(!adviceOf(result));
        result.stock = {stockKnobs, scoreOf(stock)};
        result.baseline = scoreOf(baseline);
        QTEST(QString::fromStdString(std::string(adviceNames[adviceOf(result).value()])), "advice");
        QTEST(QString::fromStdString(summarize(result).headline), "headline");
    }

    void withNoFeasibleCellOnlyAFeasibleBaselineIsAdvised()
    {
        const Score infeasible{.reason = "too large"};
        SweepResult result = resultOf({infeasible, infeasible, infeasible, infeasible});
        result.stock = {stockKnobs, infeasible};
        result.baseline = infeasible;
        QVERIFY(!adviceOf(result));
        result.baseline = scoreOf(1000);
        QVERIFY(adviceOf(result) == Advice::Baseline);
        QCOMPARE(summarize(result).headline, "No cell is feasible. Split nothing.");
    }

    void anIdleKnobIsExplained()
    {
        VERIFY_CONTAINS(findingsOf(swept({test::twoLayers(24, 640), loadTarget("trn1")})),
                        "The threshold changes nothing: no tensor is refused for its duplication, even at 1.05.");
    }

    void eachCellIsAnnouncedOnceAndEqualsItsOwnEvaluation()
    {
        const Study study = haloStudy();
        IdVector<CellId, int> announced(64);
        const SweepResult result =
            swept(study, SweepResult(), {.cellScored = [&](CellId id, const Cell&) { ++announced[id]; }});
        for (const CellId id : result.grid.cells()) {
            QCOMPARE(announced[id], 1);
            QVERIFY(result.cells[id] == study.evaluate(test::knobsAt(result.grid, id)));
        }
    }

    void aStoppedSweepKeepsItsCellsAndCanGoOn()
    {
        const Study study = haloStudy();
        std::stop_source stop;
        int seen = 0;
        const auto stopAtTheThird = [&](CellId, const Cell&) {
            if (++seen == 3)
                stop.request_stop();
        };
        const SweepResult partial = swept(study, SweepResult(), {.cellScored = stopAtTheThird}, stop.get_token());
        QCOMPARE(finishedCellsOf(partial), 3);
        QVERIFY(summarize(partial).headline.starts_with("Best so far"));
        QVERIFY(swept(study, partial) == swept(study));
    }

    void aStopIsNoticedInsideACell()
    {
        std::stop_source stop;
        const SweepListener listener{.cellStarted = [&](CellId) { stop.request_stop(); }};
        QCOMPARE(finishedCellsOf(swept(haloStudy(), SweepResult(), listener, stop.get_token())), 0);
    }

    void runningOutOfMemoryKeepsTheFinishedCells()
    {
        SweepResult result;
        SerialExecutor executor;
        int started = 0;
        const auto failAtTheThird = [&](CellId) {
            if (++started == 3)
                throw std::bad_alloc();
        };
        QVERIFY_THROWS_EXCEPTION(
            std::bad_alloc, sweep(test::subjectOf(haloStudy()), result, executor, {.cellStarted = failAtTheThird}));
        QCOMPARE(finishedCellsOf(result), 2);
    }

    void anExecutorThrowsATasksFailureAndBeginsNoMore()
    {
        std::vector<std::size_t> begun;
        std::stop_token seen;
        const auto failAtTheSecond = [&](std::size_t index, const std::stop_token& stop) {
            begun.push_back(index);
            seen = stop;
            if (index == 1)
                throw std::out_of_range("second");
        };
        QVERIFY_THROWS_EXCEPTION(std::out_of_range, SerialExecutor().forEach(4, failAtTheSecond));
        QCOMPARE(begun, (std::vector<std::size_t>{0, 1}));
        QVERIFY(seen.stop_requested());
    }

    void anExecutorThrowsStoppedOnlyIfWorkWasLeft()
    {
        const auto stopAt = [](std::size_t last) {
            std::stop_source source;
            const auto task = [&](std::size_t index, const std::stop_token&) {
                if (index == last)
                    source.request_stop();
            };
            SerialExecutor().forEach(3, task, source.get_token());
        };
        QVERIFY_THROWS_EXCEPTION(Stopped, stopAt(1));
        QVERIFY_THROWS_NO_EXCEPTION(stopAt(2));
    }
};

QTEST_APPLESS_MAIN(SweepTest)
#include "tst_sweep.moc"
