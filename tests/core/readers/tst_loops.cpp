#include "core/base/analysis/module_stats.h"
#include "tests/support/errors.h"
#include "tests/support/load_file.h"
#include "tests/support/loop_text.h"
#include "tests/support/paths.h"

using namespace pga;
using namespace pga::test;

namespace {

constexpr std::int64_t macsOfATrip = std::int64_t{8} * 8 * 8;

LoadOptions mayFold()
{
    return {.parting = Parting::IfLarge};
}

std::int64_t tripsOf(const LoopText& loop)
{
    return macsOf(readGraph(loop.text(), mayFold()).graph) / macsOfATrip;
}

/// It multiplies only on the trips for which `test`, which gives `p` from `i`, holds.
LoopText loopWithABranch(std::int64_t bound, const std::string& test)
{
    return {.bound = bound,
            .width = 8,
            .body = test
                + "  t = (MATRIX, MATRIX) tuple(x, w)"
                  "  y = MATRIX conditional(p, t, x), true_computation=heavy, false_computation=light",
            .callees = "heavy { t = (MATRIX, MATRIX) parameter(0)  a = MATRIX get-tuple-element(t), index=0"
                       "  b = MATRIX get-tuple-element(t), index=1"
                       "  ROOT d = MATRIX dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0} }"
                       "light { a = MATRIX parameter(0)  ROOT t = MATRIX tanh(a) }"};
}

} // namespace

/// How many trips a loop makes, and which of them are folded.
class LoopsTest : public QObject {
    Q_OBJECT

private slots:
    void aLongLoopIsCountedAndNotUnrolled()
    {
        // 1, 3, 5 and so on below two billion.
        const LoopText loop{.bound = 2'000'000'000,
                            .width = 8,
                            .advance = "two = s32[] constant(2)  j = s32[] add(i, two)",
                            .start = 1};
        const test::LoadedModule loaded = loadText(loop.text(), "loop", mayFold());
        QCOMPARE_LT(loaded.graph->nodes.size(), 10'000U);
        QCOMPARE(loaded.totals.value().macs, 1'000'000'000 * macsOfATrip);
        QCOMPARE(loaded.totals.value().ioBytes, Bytes(3 * 8 * 8 * 4));
        // A part that is opened alone has the work of one run.
        std::int64_t macs = 0;
        for (const auto& [module, role] : loaded.parts)
            macs += role.repeats * module->tables->modelMacs.value();
        QCOMPARE(macs, loaded.totals.value().macs);
    }

    void aLoopThatFitsIsUnrolled() { QVERIFY(!isFolded(readGraph(LoopText{.bound = 25'000}.text(), mayFold()).graph)); }

    void aCounterThatDoublesIsNotTakenForALongLoop()
    {
        QCOMPARE(tripsOf({.bound = 1 << 30,
                          .width = 8,
                          .advance = "two = s32[] constant(2)  j = s32[] multiply(i, two)",
                          .start = 1}),
                 30);
    }

    void aLoopMayEndOnEquality()
    {
        QCOMPARE(tripsOf({.bound = 3'000'001, .width = 8, .condition = "ROOT go = pred[] compare(i, n), direction=NE"}),
                 3'000'001);
    }

    void onlyLikeTripsAreFolded_data()
    {
        QTest::addColumn<QString>("test");
        QTest::addColumn<double>("share");
        const QString every = "k = s32[] constant(%1)  m = s32[] remainder(i, k)  z = s32[] constant(0)  p = pred[] "
                              "compare(m, z), direction=EQ";
        QTest::newRow("every tenth") << every.arg(10) << 0.1;
        QTest::newRow("every hundredth") << every.arg(100) << 0.01;
        QTest::newRow("the first quarter")
            << "k = s32[] constant(250000)  p = pred[] compare(i, k), direction=LT" << 0.25;
    }

    void onlyLikeTripsAreFolded()
    {
        QFETCH(QString, test);
        QFETCH(double, share);
        const auto trips = static_cast<double>(tripsOf(loopWithABranch(1'000'000, test.toStdString())));
        QCOMPARE_LT(std::abs(trips / 1'000'000 / share - 1), 0.02);
    }

    void lookingForALongLoopLeavesAShortOneAsItWas()
    {
        const std::string text = LoopText{.bound = 20}.text();
        QCOMPARE(readGraph(text, mayFold()).graph.sources.size(), readGraph(text).graph.sources.size());
    }

    void anArrayThatALoopUpdatesStaysInPlace()
    {
        const test::LoadedModule loaded = loadFile(sourcePath("tests/cases/long_scalar_loop.hlo"), mayFold());
        const auto& [module, role] =
            *std::ranges::max_element(loaded.parts, {}, [](const LoadedPart& part) { return part.role.repeats; });
        // Each of 102,400 trips moves a few numbers, and not the array.
        QCOMPARE_GT(role.repeats, 10);
        QCOMPARE_LE(ioBytesOf(Analysis(*module)) * role.repeats, Bytes(102'400) * 16);
    }
};

QTEST_APPLESS_MAIN(LoopsTest)
#include "tst_loops.moc"
