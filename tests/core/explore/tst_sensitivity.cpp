#include "core/base/support/fingerprint.h"
#include "core/explore/sensitivity/sensitivity.h"
#include "core/explore/sweep/sweep.h"
#include "core/machine/target/variation.h"
#include "core/passes/profile/profile.h"
#include "tests/support/sketch.h"
#include "tests/support/subjects.h"

#include <QTest>

#include <set>

using namespace pga;

namespace {

Study studyUnder(std::uint64_t schedule)
{
    Target target = loadTarget("trn1");
    target.scheduleSeed = schedule;
    return {test::twoLayers(12, 128, 8), target};
}

SweepResult sweptUnder(std::uint64_t schedule)
{
    SweepResult result(Grid::ofKnobs({Bytes(512), Bytes(2048), Bytes(4096)}, {{105}, {300}}));
    SerialExecutor executor;
    sweep(test::subjectOf(studyUnder(schedule)), result, executor);
    return result;
}

} // namespace

class SensitivityTest : public QObject {
    Q_OBJECT

private slots:
    void theGeneratorIsSplitMix64()
    {
        // The first output for seed 0 of Vigna's splitmix64.c.
        QCOMPARE(mixInto(0, 0), 0xe220a8397b1dcdafULL);
    }

    void schedulesVaryOrderAndCapacity()
    {
        const Study study = studyUnder(0);
        const auto orderUnder = [&](std::uint64_t schedule) {
            Trace trace;
            profile(study.analysis(), studyUnder(schedule).target(), {}, &trace);
            return trace.order;
        };
        QVERIFY(orderUnder(1) != orderUnder(0) && orderUnder(1) != orderUnder(2));

        const Bytes sbuf = study.target().sbufBytes;
        std::set<Bytes> capacities;
        for (std::uint64_t schedule = 1; schedule <= 8; ++schedule)
            capacities.insert(Variation(studyUnder(schedule).target()).plannedSbuf());
        QCOMPARE(Variation(study.target()).plannedSbuf().value, sbuf.value);
        QCOMPARE_GE(capacities.size(), 6U);
        QVERIFY(*capacities.begin() >= sbuf * 31 / 32 && *capacities.rbegin() <= sbuf);
    }

    void aScheduleChangesTheCyclesAndRepeats()
    {
        const Score plain = studyUnder(0).baseline();
        const Score varied = studyUnder(1).baseline();
        QVERIFY(varied.cycles != plain.cycles);
        QVERIFY(varied.cycles != studyUnder(2).baseline().cycles);
        QVERIFY(varied.hbmBytes == plain.hbmBytes);
        QVERIFY(varied == studyUnder(1).baseline());
    }

    void spreadsAreThoseOfSeparateSweeps()
    {
        const std::array sweeps{sweptUnder(1), sweptUnder(2), sweptUnder(3)};
        SerialExecutor executor;
        const Sensitivity sensitivity =
            testSensitivity(test::subjectOf(studyUnder(0)), sweptUnder(0), sweeps.size(), executor);
        for (const CellId id : sensitivity.cells.ids()) {
            std::array<Cycles, 3> cycles;
            std::ranges::transform(sweeps, cycles.begin(),
                                   [&](const auto& one) { return one.cells[id]->score.cycles; });
            std::ranges::sort(cycles);
            const auto wins = static_cast<std::size_t>(std::ranges::count(sweeps, id, winnerOf));
            QVERIFY((sensitivity.cells[id] == Spread{cycles[0], cycles[1], cycles[2], wins}));
        }
    }
};

QTEST_APPLESS_MAIN(SensitivityTest)
#include "tst_sensitivity.moc"
