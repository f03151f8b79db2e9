#include "core/base/ir/verify_module.h"
#include "core/explore/sweep/reference.h"
#include "core/explore/sweep/sweep.h"
#include "core/passes/profile/profile.h"
#include "core/passes/verify/compare_dataflow.h"
#include "core/passes/verify/verify_trace.h"
#include "core/readers/bir/bir_reader.h"
#include "core/readers/bir/bir_writer.h"
#include "tests/support/random_module.h"
#include "tests/support/subjects.h"

#include <QTest>

#include <fmt/format.h>

#include <set>

using namespace pga;
using test::counterexample;
using test::RandomCase;

namespace {

Study studyOf(const RandomCase& sample)
{
    return {sample.module, sample.target, sample.limits};
}

std::string faultOfTransform(const Module& before, const Module& after)
{
    verifyModule(after);
    return dataflowDifference(before, after);
}

} // namespace

class PropertiesTest : public QObject {
    Q_OBJECT

private slots:
    /// The properties below would hold trivially for modules that never split or spill.
    void randomModulesReachEveryPath()
    {
        std::set<Verdict> verdicts;
        std::size_t cloning = 0;
        std::size_t spilling = 0;
        VERIFY_NO_FAULT(counterexample(150, [&](const RandomCase& sample) {
            const Study study = studyOf(sample);
            for (const Decision& decision : study.splitter().decisions(sample.knobs)) {
                verdicts.insert(decision.verdict);
                cloning += decision.split() && decision.figures->duplication.factor() > 1 ? 1 : 0;
            }
            spilling += study.evaluate(sample.knobs).score.spillBytes > Bytes(0) ? 1 : 0;
            return std::string();
        }));
        for (const Verdict verdict :
             {Verdict::TooMuchDuplication, Verdict::OverBudget, Verdict::StepsDiffer, Verdict::Reinterpreted,
              Verdict::ReadsThroughOutput, Verdict::Indirect, Verdict::Collective, Verdict::Opaque})
            QVERIFY(verdicts.contains(verdict));
        QCOMPARE_GE(cloning, 20U);
        QCOMPARE_GE(spilling, 10U);
    }

    void splitKeepsTheDataflow()
    {
        VERIFY_NO_FAULT(counterexample(200, [](const RandomCase& sample) {
            const Study study = studyOf(sample);
            return faultOfTransform(*sample.module,
                                    split(study.analysis(), study.splitter().plan(sample.knobs)).module);
        }));
    }

    void fusionKeepsTheDataflow()
    {
        VERIFY_NO_FAULT(counterexample(400, [](const RandomCase& sample) {
            return faultOfTransform(*sample.module, studyOf(sample).apply(sample.knobs));
        }));
    }

    void aCellScoresAsTheFileThatItWrites()
    {
        VERIFY_NO_FAULT(counterexample(150, [](const RandomCase& sample) {
            const Study study = studyOf(sample);
            const Module reread = readBir(birText(study.apply(sample.knobs)));
            const Score ofFile = profile(Analysis(reread), sample.target);
            const Score ofCell = study.evaluate(sample.knobs).score;
            return ofFile == ofCell ? ""
                                    : fmt::format("{} cycles ({}) against {} ({})", ofFile.cycles.value, ofFile.reason,
                                                  ofCell.cycles.value, ofCell.reason);
        }));
    }

    void everyProfileObeysTheHardware()
    {
        VERIFY_NO_FAULT(counterexample(300, [](const RandomCase& sample) {
            const Module module = studyOf(sample).apply(sample.knobs);
            const Analysis analysis(module);
            Target target = sample.target;
            std::string fault;
            for (; target.scheduleSeed < 2 && fault.empty(); ++target.scheduleSeed) {
                Trace trace;
                const Score score = profile(analysis, target, {}, &trace);
                fault = score.feasible() ? faultOfTrace(module, target, trace, score) : "";
            }
            return fault;
        }));
    }

    void theFastSweepEqualsTheReference()
    {
        VERIFY_NO_FAULT(counterexample(30, [](const RandomCase& sample) {
            SweepResult fast(Grid::ofKnobs({Bytes(8), Bytes(24), Bytes(32), Bytes(96)}, {{100}, {150}, {300}}));
            SweepResult reference = fast;
            SerialExecutor executor;
            const Study study = studyOf(sample);
            sweep(test::subjectOf(study), fast, executor);
            referenceSweep(test::subjectOf(study), reference);
            return fast == reference ? "" : "they differ";
        }));
    }
};

QTEST_APPLESS_MAIN(PropertiesTest)
#include "tst_properties.moc"
