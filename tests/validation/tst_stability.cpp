#include "core/base/support/files.h"
#include "core/explore/load/load.h"
#include "core/explore/sweep/sweep.h"
#include "core/graph/simplify/simplify.h"
#include "tests/support/paths.h"
#include "tests/validation/stability.h"

#include <QTest>

using namespace pga;
using namespace pga::validation;

namespace {

void verifyStable(const std::filesystem::path& file)
{
    const Stability stability = stabilityOf(simplify(readGraph(readFile(file)).graph));
    QCOMPARE(stability.slowdowns.size(), 4U * 64U);
    QCOMPARE_LE(stability.worstSlowdown(), 0.05);
    QCOMPARE_LE(stability.largestSortingGain(), 0.03);
    QCOMPARE_LE(stability.winnerOverBaseline, 0.02);
}

} // namespace

/// A heatmap should show the knobs. docs/validation.md has the figures for all models.
class StabilityTest : public QObject {
    Q_OBJECT

private slots:
    void theExamplesHoldStill()
    {
        for (const char* name : {"attention.hlo", "conv_stack.hlo", "mlp.hlo"})
            verifyStable(test::sourcePath("resources/examples") / name);
    }

    void mobileNetHoldsStill()
    {
        SKIP_WITHOUT_SHARED("models/zigzag_mobilenetv2.onnx");
        verifyStable(test::sharedPath("models/zigzag_mobilenetv2.onnx"));
    }

    void flatteningATensorSlowsNoCell()
    {
        SweepResult result;
        SerialExecutor executor;
        sweep(openSubject(readInput(test::sourcePath("tests/cases/flatten.hlo")), {}), result, executor);
        for (const std::optional<Cell>& cell : result.cells)
            QCOMPARE_LE(ratio(cell.value().score.cycles, result.baseline.value().cycles), 1.1);
    }
};

QTEST_APPLESS_MAIN(StabilityTest)
#include "tst_stability.moc"
