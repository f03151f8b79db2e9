#include "core/explore/evaluate/evaluator.h"
#include "core/explore/settings/axes.h"
#include "core/explore/sweep/sweep.h"
#include "core/explore/threads/pool_executor.h"
#include "core/graph/ir/text.h"
#include "tests/support/errors.h"
#include "tests/support/subjects.h"

#include <atomic>
#include <thread>

using namespace pga;

namespace {

struct Heavy {
    Bytes size;
    Bytes weight() const { return size; }
};

Subject matmul()
{
    return test::subjectOf(parseGraphText("x = parameter -> float32[64,256]\n"
                                          "w = weights -> float32[256,512]\n"
                                          "y = dot x w lhs_contracting=1 rhs_contracting=0 -> float32[64,512]\n"
                                          "output y\n"));
}

} // namespace

/// What cells share, and the threads that they run on.
class EvaluatorTest : public QObject {
    Q_OBJECT

private slots:
    void aStageIsRedoneOnlyForSettingsThatReachIt()
    {
        const Subject subject = matmul();
        const auto moduleAt = [&](const Point& point) {
            return subjectAt(subject, point).studies[PartId(0)].sharedModule();
        };
        const auto own = moduleAt({});
        QCOMPARE(moduleAt({{"level", "2560"}, {"schedule", "3"}}), own);
        QCOMPARE(moduleAt({{"budget", "3000"}}), own);
        QCOMPARE(moduleAt({{"hbm_bandwidth", "1x"}, {"psum_banks", "8"}}), own);
        QCOMPARE_NE(moduleAt({{"weights", "int8"}}), own);
        QCOMPARE(subjectAt(subject, {{"weights", "int8"}}).model, subject.model);
    }

    void aCellIsKnownToAnyMapThatHasIt()
    {
        const Subject subject = matmul();
        SweepResult first(gridOf({.rows = "bandwidth=1x,2x", .columns = "weights=none,int8"}));
        SerialExecutor executor;
        sweep(subject, first, executor);
        const SweepResult turned =
            knownResultOf(subject, gridOf({.rows = "weights=int8,int4", .columns = "bandwidth=2x"}), {});
        QVERIFY(turned.cells[CellId(0)].has_value());
        QCOMPARE(turned.cells[CellId(0)]->score, first.cells[CellId(3)]->score);
        QVERIFY(!turned.cells[CellId(1)]);
    }

    void aCacheHoldsTheLatestThatFitAndFindsAllThatAreInUse()
    {
        StageCache<Heavy> cache(Bytes(10));
        const auto make = [&](const std::string& key, int size) {
            return cache.get(key, [&] { return Heavy{Bytes(size)}; }, {});
        };
        const auto inUse = make("in use", 4);
        for (const char* key : {"a", "b", "c"})
            make(key, 4);
        make("too large", 11);
        QCOMPARE(cache.find("in use"), inUse);
        QVERIFY(!cache.find("a") && !cache.find("too large"));
        QVERIFY(cache.find("b") && cache.find("c"));
    }

    void manyThreadsMakeAResultOnceAndAFailureIsNotKept()
    {
        StageCache<Heavy> cache(Bytes(10));
        QVERIFY_THROWS_EXCEPTION(std::bad_alloc, cache.get("a", []() -> Heavy { throw std::bad_alloc(); }, {}));
        std::atomic<int> made = 0;
        const auto make = [&] {
            ++made;
            QTest::qSleep(20);
            return Heavy{};
        };
        PoolExecutor(8).forEach(32, [&](std::size_t, const std::stop_token& stop) { cache.get("a", make, stop); });
        QCOMPARE(made.load(), 1);
    }

    void tasksMayHaveTasksWithinTheSameCountOfThreads()
    {
        PoolExecutor executor(3);
        std::mutex mutex;
        std::set<std::size_t> done;
        std::set<std::thread::id> threads;
        executor.forEach(10, [&](std::size_t outer, const std::stop_token&) {
            executor.forEach(10, [&](std::size_t inner, const std::stop_token&) {
                const std::scoped_lock lock(mutex);
                done.insert(10 * outer + inner);
                threads.insert(std::this_thread::get_id());
            });
        });
        QCOMPARE(done.size(), 100U);
        QCOMPARE_LE(threads.size(), 3U);
    }
};

QTEST_GUILESS_MAIN(EvaluatorTest)
#include "tst_evaluator.moc"
