#include "tests/support/cases.h"
#include "tests/support/errors.h"
#include "tests/support/loop_text.h"
#include "tests/support/shared_models.h"
#include "tests/validation/estimates.h"

using namespace pga;
using namespace pga::validation;

namespace {

void verifyClose(const std::vector<Estimate>& estimates, std::size_t leastCut)
{
    QCOMPARE_GE(
        static_cast<std::size_t>(std::ranges::count_if(estimates, [](const Estimate& one) { return one.runs > 1; })),
        leastCut);
    QCOMPARE_GE(shareWithin(estimates, 0.15), 0.95);
    QCOMPARE(shareWithin(estimates, 0.5), 1.0);
}

double stockCyclesOf(const QStringList& arguments)
{
    return test::runOnStockCell(QStringList{"sweep", "--json"} + arguments).json().value("stock")[u"cycles"].toDouble();
}

} // namespace

/// The estimate by parts against the whole. `./run estimates` measures more graphs in the same way.
class EstimatesTest : public QObject {
    Q_OBJECT

private slots:
    void randomGraphsAreClose() { verifyClose(estimatesOfRandomGraphs(1, 150), 10); }
    void randomLoopsAreClose() { verifyClose(estimatesOfRandomLoops(1, 12), 12); }

    void realModelsAreClose()
    {
        SKIP_WITHOUT_SHARED("exports/EXPORTS.tsv");
        const std::vector<Estimate> estimates = estimatesOfModels(test::allSharedModels());
        verifyClose(estimates, 20);
        QVERIFY(std::ranges::all_of(estimates, &Estimate::givesSameAdvice));
    }

    void partsComeCloseToTheWhole_data()
    {
        QTest::addColumn<QString>("call");
        for (const char* call :
             {"sliced_to_one_channel.hlo", "mamba_5888.hlo", "loop_25000.hlo", "lstm.onnx --dim T=16000"})
            QTest::newRow(call) << call;
    }

    void partsComeCloseToTheWhole()
    {
        QFETCH(QString, call);
        QStringList arguments = call.split(' ');
        arguments[0] = test::numbersCase(arguments[0]);
        const double whole = stockCyclesOf(arguments + QStringList{"--whole"});
        QCOMPARE_LT(std::abs(stockCyclesOf(arguments) / whole - 1), 0.02);
    }

    void sweepAndApplyPickOneWinner()
    {
        const test::Workspace folder;
        const QStringList options{test::numbersCase("mamba_5888.hlo"), "--json", "--levels=2560,10240",
                                  "--thresholds=2.05"};
        const QJsonValue best = test::runPga(QStringList{"sweep"} + options).json().value("best");
        const QJsonObject applied =
            test::runPga(QStringList{"apply", "-o", folder.filePath("out.json")} + options).json();
        QCOMPARE(applied["level"], best["level"]);
        QCOMPARE(applied["cycles"], best["cycles"]);
    }

    void aLoopsTripsCostTheSameAtAnyCount_data()
    {
        QTest::addColumn<QString>("file");
        QTest::newRow("matmul and tanh") << QString();
        QTest::newRow("LSTM") << test::numbersCase("lstm.onnx");
    }

    /// The counts lie on both sides of the limits at which a loop goes by parts, and is folded.
    void aLoopsTripsCostTheSameAtAnyCount()
    {
        QFETCH(QString, file);
        const test::Workspace folder;
        std::optional<double> before;
        for (const std::int64_t trips : {100, 1000, 10'000, 30'000, 100'000, 300'000, 1'000'000}) {
            const QStringList arguments = file.isEmpty()
                ? QStringList{folder.write("loop.hlo", test::LoopText{.bound = trips}.text())}
                : QStringList{file, "--dim=T=" + QString::number(trips)};
            const double each = stockCyclesOf(arguments) / static_cast<double>(trips);
            QVERIFY2(each > 0 && std::abs(each / before.value_or(each) - 1) < 0.1, qPrintable(QString::number(trips)));
            before = each;
        }
    }
};

QTEST_GUILESS_MAIN(EstimatesTest)
#include "tst_estimates.moc"
