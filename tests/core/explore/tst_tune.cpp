#include "core/explore/sweep/sweep.h"
#include "core/explore/tune/tune.h"
#include "core/passes/verify/compare_dataflow.h"
#include "tests/support/random_module.h"
#include "tests/support/sketch.h"
#include "tests/support/subjects.h"

#include <QTest>

using namespace pga;
using test::RandomCase;

namespace {

class BackwardExecutor final : public Executor {
    void run(std::size_t count, const std::function<void(std::size_t)>& step) override
    {
        while (count > 0)
            step(--count);
    }
};

std::optional<TuneResult> tuned(const Study& study, const Grid& grid, const TuneSettings& settings, Executor&& executor)
{
    SweepResult result(grid);
    sweep(test::subjectOf(study), result, executor);
    return tune(study, result, settings, executor);
}

Grid smallGrid()
{
    return Grid::ofKnobs({Bytes(8), Bytes(96)}, {{100}, {300}});
}

} // namespace

class TuneTest : public QObject {
    Q_OBJECT

private slots:
    void findsASplitThatTheGridMisses()
    {
        // Below 24576 bytes the halos make pieces overlap, which a threshold of 1 forbids.
        const Study study(test::twoLayers(12, 512, 8), loadTarget("trn1"));
        const auto result = tuned(study, Grid::ofKnobs({Bytes(2560), Bytes(5120)}, {{100}}), {}, SerialExecutor());
        QCOMPARE_LT(result->best.score.memeff(), 0.5);
        QCOMPARE(result->score.memeff(), 1.0);
        QCOMPARE_LT(result->score.cycles.value, result->best.score.cycles.value);
    }

    void theFlagsGiveTheScoreWhichIsNeverWorse()
    {
        VERIFY_NO_FAULT(test::counterexample(40, [](const RandomCase& sample) {
            const Study study(sample.module, sample.target, sample.limits);
            const auto result = tuned(study, smallGrid(), {.evaluations = 20}, SerialExecutor());
            if (!result)
                return "";
            if (result->score.cycles > result->best.score.cycles || result->evaluations > 20)
                return "it is worse than the winner, or took too many evaluations";
            const Study replay(sample.module, sample.target, result->limits);
            return replay.evaluate(result->knobs).score == result->score ? "" : "the flags give another score";
        }));
    }

    void perTensorPlansKeepTheDataflowInAnyOrderOfTasks()
    {
        VERIFY_NO_FAULT(test::counterexample(25, [](const RandomCase& sample) -> std::string {
            const Study study(sample.module, sample.target, sample.limits);
            const TuneSettings settings{.perTensor = true, .evaluations = 30};
            const auto forward = tuned(study, smallGrid(), settings, SerialExecutor());
            const auto backward = tuned(study, smallGrid(), settings, BackwardExecutor());
            if (!forward)
                return "";
            if (forward->plan.key() != backward->plan.key() || forward->score != study.score(forward->plan))
                return "the result depends on the order, or is not its plan's";
            return dataflowDifference(*sample.module, *study.apply(forward->plan).module);
        }));
    }
};

QTEST_APPLESS_MAIN(TuneTest)
#include "tst_tune.moc"
