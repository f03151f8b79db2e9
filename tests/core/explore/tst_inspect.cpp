#include "core/explore/inspect/comparison.h"
#include "core/explore/inspect/inspection.h"
#include "core/readers/bir/bir_reader.h"
#include "core/readers/bir/bir_writer.h"
#include "tests/support/errors.h"
#include "tests/support/random_module.h"
#include "tests/support/sketch.h"

using namespace pga;
using test::RandomCase;

namespace {

/// Each read of t needs three writes of 512 floats. A piece of k writes serves k - 2 reads, so small levels duplicate.
Study haloStudy()
{
    return {test::twoLayers(12, 512, 8), loadTarget("trn1")};
}

} // namespace

class InspectTest : public QObject {
    Q_OBJECT

private slots:
    void theTensorsAccountForAllTraffic()
    {
        VERIFY_NO_FAULT(test::counterexample(150, [](const RandomCase& sample) {
            const Study study(sample.module, sample.target, sample.limits);
            const auto inspection = inspect(study, sample.knobs);
            if (inspection->score != study.evaluate(sample.knobs).score)
                return "the inspection's score is not the cell's";
            TensorCosts total;
            for (const TensorRow& row : inspection->tensors) {
                total.hbmBytes += row.costs.hbmBytes;
                total.spillBytes += row.costs.spillBytes;
            }
            const Score& score = inspection->score;
            const bool addsUp = total.hbmBytes == score.hbmBytes && total.spillBytes == score.spillBytes;
            return addsUp || !score.feasible() ? "" : "the rows do not add up to the score";
        }));
    }

    void aRefusalNamesTheLevelThatWouldAccept()
    {
        // At level 2560 each of the ten inner reads opens a piece of three writes, and the outer two share theirs:
        // (2 + 10 * 3) / 12. Only one piece of all twelve writes would be within 1.05.
        const Study study = haloStudy();
        const TensorId t = test::tensorNamed(study.module(), "t");
        const std::string reason =
            inspect(study, Knobs{Bytes(2560), {105}}, {}, {Bytes(2560), Bytes(12288), Bytes(24576)})->reasonFor(t);
        VERIFY_CONTAINS(reason, "is over 1.05; accepted from level 24576");
    }

    void aComparisonFindsTheTensorResponsible()
    {
        const Study study = haloStudy();
        const auto whole = inspect(study, Knobs{Bytes(2560), {105}});
        const auto split = inspect(study, Knobs{Bytes(24576), {105}});
        SerialExecutor executor;
        const auto comparison = measureChanges(*compareCells(split, whole), executor);

        QCOMPARE(comparison->changedDecisions(), 1U);
        const TensorChange* culprit = comparison->culprit();
        QVERIFY(culprit);
        QCOMPARE(culprit->name, "t");
        QCOMPARE(culprit->after.text(), "whole in HBM");
        // It is the only change, so undoing it gives the other cell.
        QCOMPARE(culprit->cost->value, (whole->score.cycles - split->score.cycles).value);
        // Twelve tiles are saved, and loaded with 22 halos.
        QCOMPARE(culprit->hbmChange().value, (2 * 12 * 512 + 22 * 8) * 128 * 4);
    }

    void piecesOfAnotherModuleAreSetAgainstOurs()
    {
        const Study before = haloStudy();
        const auto compareWith = [&](Knobs theirs) {
            const Study after(std::make_shared<Module>(readBir(birText(before.apply(theirs)))), before.target());
            return compareModules({before, "before"}, {after, "after"}, stockKnobs)->changes.at(0);
        };
        QCOMPARE(compareWith(stockKnobs).name, "t");
        QVERIFY(compareWith(stockKnobs).agreesWithOurs());
        QVERIFY(!compareWith({Bytes(24576), {105}}).agreesWithOurs());
    }
};

QTEST_APPLESS_MAIN(InspectTest)
#include "tst_inspect.moc"
