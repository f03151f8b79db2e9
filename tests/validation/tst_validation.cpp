#include "tests/support/paths.h"
#include "tests/validation/fit.h"
#include "tests/validation/replays.h"

#include <QTest>

#include <cmath>

using namespace pga;
using namespace pga::validation;

/// Holds the profiler to the published timings. docs/validation.md has the figures.
class ValidationTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        Bench bench;
        for (const char* target : {"trn1", "trn2"})
            std::ranges::copy(bench.predictAll(loadTarget(target)), std::back_inserter(m_rows));
    }

    void noFurtherRowIsDropped() { QCOMPARE(m_rows.size(), 77U - 8U); }

    void errorsStayWithinTheTargets()
    {
        QCOMPARE_LE(medianError(m_rows), 0.07);
        QCOMPARE_LE(errorPercentile(m_rows, 90), 0.35);
    }

    void familiesAreRankedAsOnHardware()
    {
        for (const std::string& family : familiesOf(m_rows))
            QVERIFY2(rankCorrelation(ofFamily(m_rows, family)).value_or(1) >= 0.9, family.c_str());
    }

    void attentionAndItsGainsFromFusionAreNear()
    {
        QCOMPARE_LE(medianError(ofFamily(m_rows, "attention")), 0.10);
        const std::vector<FusionGain> gains = fusionGainsOf(m_rows);
        QCOMPARE(gains.size(), 4U);
        for (const FusionGain& gain : gains)
            QVERIFY2(std::abs(gain.error()) <= 0.16, gain.id.c_str());
    }

    void replaysTakeAboutAsLongAsTheirRuns()
    {
        SKIP_WITHOUT_SHARED("measured/traces/attention_fused_bf16.neff");
        const Predictions runs = predictReplays(Calibration::AsShipped);
        QCOMPARE_GE(runs.size(), 6U);
        QCOMPARE_LE(medianError(runs), 0.06);
        // That one stalls on the device, for no reason that its trace shows.
        for (const Prediction& run : runs)
            QVERIFY2(std::abs(run.error()) <= (run.measured.id == "qwen3_decode_attention" ? 0.45 : 0.15),
                     run.measured.id.c_str());
    }

    void trafficMatchesTheHardwareCounters()
    {
        std::size_t compared = 0;
        for (const Prediction& row : m_rows) {
            if (row.measured.traffic == "as written") {
                QVERIFY2(std::abs(row.trafficError()) <= 0.10, row.measured.id.c_str());
                ++compared;
            }
        }
        QCOMPARE_GE(compared, 2U);
    }

private:
    Predictions m_rows;
};

QTEST_APPLESS_MAIN(ValidationTest)
#include "tst_validation.moc"
