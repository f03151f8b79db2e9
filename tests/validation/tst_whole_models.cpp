#include "tests/support/paths.h"
#include "tests/validation/whole_models.h"

#include <QTest>

using namespace pga;
using namespace pga::validation;

/// Holds the lowering to rooflines and to published latencies. docs/validation.md has the figures.
class WholeModelsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { SKIP_WITHOUT_SHARED("measured/models.tsv"); }

    void eachKindOfSmallGraphMeetsItsTarget()
    {
        const std::vector<Ratio> cases = ratiosOfLoweringCases();
        QCOMPARE_GE(cases.size(), 27U);
        for (const Ratio& each : cases)
            QVERIFY2(each.ratio <= each.limit, each.file.c_str());
    }

    void realModelsStayNearTheirRooflines()
    {
        const std::vector<Ratio> models = ratiosToRooflines();
        QCOMPARE_GE(models.size(), 35U);
        QCOMPARE_LE(geometricMeanOf(models), 2.65);
        QCOMPARE_LE(std::ranges::count_if(models, [](const Ratio& each) { return each.ratio > 8; }), 4);
    }

    void noPieceIsMuchSlowerThanWhatTheRealCompilerMade()
    {
        const std::vector<CompiledPiece> pieces = compareWithCompiled();
        QCOMPARE_GE(pieces.size(), 25U);
        for (const auto& [whole, operators] : pieces) {
            QVERIFY2(ratio(whole.ours, whole.compiled) <= 1.25, whole.name.c_str());
            BesideCompiled sum;
            for (const BesideCompiled& each : operators)
                sum = {{}, sum.ours + each.ours, sum.compiled + each.compiled};
            QVERIFY2(sum.ours == whole.ours && sum.compiled == whole.compiled, whole.name.c_str());
        }
    }

    void latenciesStayNearThePublishedOnes()
    {
        const Predictions rows = predictWholeModels();
        QCOMPARE_GE(rows.size(), 31U);
        for (const Prediction& row : rows)
            QVERIFY2(row.error() <= 0.25, row.measured.id.c_str());
        // These keep the errors from growing.
        QCOMPARE_LE(medianError(rows), 0.15);
        QCOMPARE_LE(errorPercentile(rows, 90), 0.38);
    }
};

QTEST_APPLESS_MAIN(WholeModelsTest)
#include "tst_whole_models.moc"
