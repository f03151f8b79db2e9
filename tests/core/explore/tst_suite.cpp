#include "core/explore/suite/suite_summary.h"
#include "tests/support/errors.h"
#include "tests/support/subjects.h"

#include <cmath>

using namespace pga;

namespace {

/// On three levels, with the stock cell in the middle. A negative count of cycles is infeasible.
SuiteResult suiteOf(const std::vector<std::array<std::int64_t, 3>>& modules)
{
    SuiteResult suite{{.grid = Grid::ofKnobs({Bytes(2560), stockKnobs.level, Bytes(20480)}, {stockKnobs.threshold})}};
    for (const auto& cycles : modules) {
        SweepResult result(suite.grid());
        for (const CellId id : suite.grid().cells()) {
            const Cycles own(cycles.at(id.value));
            result.cells[id] = {test::knobsAt(suite.grid(), id),
                                {.reason = own < Cycles(0) ? "too large" : "", .cycles = own}};
        }
        result.stock = result.cells[CellId(1)];
        result.baseline = result.stock->score;
        SuiteModule module{.file = "m" + std::to_string(suite.modules.size())};
        module.setOutcome(std::make_shared<const ModuleOutcome>(Overview(), result), SuiteModule::Origin::Swept);
        suite.modules.add(module);
    }
    return suite;
}

std::string headlineOf(const SuiteResult& suite)
{
    return summarize(suite, cellsOf(suite)).headline;
}

} // namespace

class SuiteTest : public QObject {
    Q_OBJECT

private slots:
    void theBestSharedCellNeedBeNoModulesWinner()
    {
        const SuiteResult suite = suiteOf({{50, 100, 400}, {4000, 1000, 500}});
        const SuiteCells cells = cellsOf(suite);
        QCOMPARE(cells[CellId(0)].geometricMean, std::sqrt(0.5 * 4));
        QCOMPARE(cells[CellId(0)].worst, 4.0);
        QCOMPARE(cells[CellId(0)].worstModule, "m1");
        QCOMPARE(bestOf(cells), CellId(1));
        QCOMPARE(suite.modules[SuiteModuleId(0)].overOwnBest(CellId(1)), 2.0);
        QCOMPARE(headlineOf(suite), "Keep the stock cell (10240, 2.05): no shared cell does better.");
    }

    void aCellThatIsInfeasibleForOneIsOut()
    {
        const SuiteCells cells = cellsOf(suiteOf({{1, 100, 90}, {-1, 100, 90}}));
        QCOMPARE(cells[CellId(0)].geometricMean, -1.0);
        QCOMPARE(cells[CellId(0)].worstModule, "m1");
        QCOMPARE(bestOf(cells), CellId(2));
    }

    void aModuleWithoutAStockScoreIsLeftOut()
    {
        const SuiteResult suite = suiteOf({{80, 100, 100}, {10, -1, 10}});
        VERIFY_CONTAINS(suite.modules[SuiteModuleId(1)].failure, "stock cell is infeasible");
        QCOMPARE(headlineOf(suite),
                 "Use the shared cell (2560, 2.05): 20.0% fewer cycles than stock, in the geometric mean of 1 module.");
    }

    void aModuleWithoutInstructionsIsNeutral()
    {
        QCOMPARE(cellsOf(suiteOf({{25, 100, 100}, {0, 0, 0}}))[CellId(0)].geometricMean, 0.5);
    }

    void aGainWithinTwoPercentKeepsTheStockCell()
    {
        VERIFY_CONTAINS(headlineOf(suiteOf({{99, 100, 100}})),
                        "Keep the stock cell (10240, 2.05). The best shared cell (2560, 2.05) is a near-tie");
    }

    void aTieGoesToTheBetterWorstCase()
    {
        QCOMPARE(bestOf(cellsOf(suiteOf({{25, 100, 50}, {100, 100, 50}}))), CellId(2));
    }

    void aDimensionVariesByItsName()
    {
        const auto variants = variantsOf({.load = {.dimensions = {{"seq", 7}}}}, {"batch = 1, 8"});
        QCOMPARE(variants.size(), 2U);
        QCOMPARE(variants[VariantId(1)].label, "batch=8");
        QVERIFY((variants[VariantId(1)].settings.load.dimensions
                 == std::map<std::string, std::int64_t>{{"batch", 8}, {"seq", 7}}));
    }
};

QTEST_APPLESS_MAIN(SuiteTest)
#include "tst_suite.moc"
