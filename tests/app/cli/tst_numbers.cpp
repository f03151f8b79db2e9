#include "tests/support/cases.h"
#include "tests/support/errors.h"

#include <QJsonArray>

#include <fmt/format.h>

using namespace pga;
using test::numbersCase;
using test::Run;
using test::runOnStockCell;
using test::runPga;

namespace {

/// `call` is a file of tests/cases/numbers, and options after it.
QStringList argumentsOf(const QString& command, const QString& call)
{
    const QStringList words = call.split(' ');
    return QStringList{command, numbersCase(words[0]), "--json"} + words.mid(1);
}

QJsonObject sweepOf(const QString& call)
{
    return runOnStockCell(argumentsOf("sweep", call)).json();
}

} // namespace

/// Programs whose right figures follow from their few lines.
class NumbersTest : public QObject {
    Q_OBJECT

private slots:
    void theWorkIsWhatAnOutputNeeds_data()
    {
        QTest::addColumn<QString>("call");
        QTest::addColumn<qint64>("macs");
        const auto add = [](const char* call, qint64 macs) { QTest::newRow(call) << call << macs; };
        constexpr qint64 cube = qint64{128} * 128 * 128;
        add("unused_dot.mlir", 256LL * 512 * 512);
        add("last_token_logits.hlo", 768LL * 32000);
        add("loop_25000.hlo", 25'000 * cube);
        add("loop_every10.mlir", 500 * cube);
        add("loop_every10.onnx", 4000 * cube);
        add("early_exit_128.hlo", 128 * cube);
        add("early_exit_128.hlo --dim trips=7", 7 * cube);
        add("early_exit_100.onnx", 100 * (8 * cube));
        add("early_exit_100.onnx --dim y.trips=3", 3 * (8 * cube));
        add("einsum_lora.pt2", 1'048'576);
        add("symint_in2.pt2", 4'194'304);
        add("symint_in2.pt2 --dim a_1=16", 2LL * 4'194'304);
        add("gqa_shared_prefill.onnx", 1'073'741'824);
        // Four gates of 256, each from 256 inputs and 256 states.
        add("lstm.onnx --dim T=100000", 100'000LL * 4 * 256 * 512);
    }

    void theWorkIsWhatAnOutputNeeds()
    {
        QFETCH(QString, call);
        const QJsonObject sweep = sweepOf(call);
        QTEST(sweep["module"]["macs"].toInteger(), "macs");
        for (const char* score : {"baseline", "stock"})
            QCOMPARE_GE(sweep[score]["cycles"].toInteger(), sweep["roofline"]["cycles"].toInteger());
    }

    void aSliceOfAMatmulGainsNothingFromSplitting()
    {
        const QJsonObject sweep = sweepOf("last_token_logits.hlo");
        QCOMPARE(sweep["stock"]["cycles"], sweep["baseline"]["cycles"]);
    }

    void aLoopThatMayEndEarlySaysWhatItAssumes()
    {
        VERIFY_CONTAINS(sweepOf("early_exit_128.hlo")["warnings"].toArray().first().toString().toStdString(),
                        "taken to be 128, which is its bound; give another with --dim l.trips=N");
        VERIFY_CONTAINS(runPga(argumentsOf("profile", "early_exit_128.hlo --dim trips=7")).out, "7, as given");
    }

    void aSizeThatTheExportRulesOutIsRefused()
    {
        for (const auto& [call, cause] : {std::pair("dim_branch.pt2 --dim batch=256", "exported for 1 to 128"),
                                          {"dim_2x.pt2 --dim batch=101", "exported for multiples of 2"}}) {
            const Run run = runPga(argumentsOf("profile", call));
            QCOMPARE(run.status, 2);
            VERIFY_CONTAINS(run.err, cause);
        }
        QCOMPARE(runPga(argumentsOf("profile", "dim_2x.pt2 --dim batch=102")).status, 0);
    }

    void aModelThatDoesNotFitSaysSo()
    {
        // Its table is 5,000,000 × 4096 × 2 bytes.
        const QJsonObject sweep = sweepOf("larger_than_hbm.hlo");
        QCOMPARE(sweep["stock"]["fits_hbm"], false);
        QCOMPARE_GE(sweep["stock"]["peak_hbm"].toInteger(), 40'960'000'000);
        QVERIFY(sweep["headline"].toString().startsWith("It does not fit in HBM"));
        QCOMPARE(sweepOf("unused_dot.mlir")["stock"].toObject().value("fits_hbm"), true);
    }

    void onlyWhatIsLiveAtOnceMustFit()
    {
        // Each of five layers gives 4 GiB, so all their results together do not fit 16.
        const auto fitsWith = [](const char* last) {
            std::string chain = "HloModule m ENTRY e { x = f32[1048576] parameter(0) w = f32[1024,1024] parameter(1)"
                                " v0 = f32[1048576,1024] broadcast(x), dimensions={0}";
            for (int layer = 0; layer < 5; ++layer) {
                chain += fmt::format(
                    " v{} = f32[1048576,1024] dot(v{}, w), lhs_contracting_dims={{1}}, rhs_contracting_dims={{0}}",
                    layer + 1, layer);
            }
            return runPga({"profile", "-", "--json"}, chain + " ROOT y = " + last + " }").json().value("fits_hbm");
        };
        QCOMPARE(fitsWith("(f32[1048576,1024]) tuple(v5)"), true);
        QCOMPARE(fitsWith("(f32[1048576,1024], f32[1048576,1024], f32[1048576,1024], f32[1048576,1024], "
                          "f32[1048576,1024]) tuple(v1, v2, v3, v4, v5)"),
                 false);
    }

    void allCommandsGiveOneAdviceAndApplyFollowsIt()
    {
        const test::Workspace folder;
        const QString file = numbersCase("split_13x_slower.hlo");
        const QString applied = folder.filePath("applied.json");
        // Its stock cell spills in many small transfers, which are slow if each trigger is.
        const QString slow = "--set=dma_static_trigger=2000";
        const QJsonObject sweep = sweepOf("split_13x_slower.hlo " + slow);
        QCOMPARE(sweep["advice"], "baseline");
        QCOMPARE(runOnStockCell({"suite", file, "--json", slow}).json().value("advice"), "baseline");
        QCOMPARE(runOnStockCell({"apply", file, "--json", "-o", applied, slow}).json().value("advice"), "baseline");
        QCOMPARE(runPga({"profile", applied, "--json"}).json().value("cycles"), sweep["baseline"]["cycles"]);
    }

    void aLargeUpdateOpens()
    {
        for (const char* file : {"update_refused_2e46.hlo", "update_access_too_large.hlo"})
            QCOMPARE_GT(runPga(argumentsOf("profile", file)).json().value("cycles").toInteger(), 0);
    }

    void aGainWithinTheNoiseIsNoAdvice()
    {
        SKIP_WITHOUT_SHARED("exports/swin_t.onnx");
        const QJsonObject sweep =
            runPga({"sweep", test::toQString(test::sharedPath("exports/swin_t.onnx")), "--json"}).json();
        const double gain = sweep["stock"]["cycles"].toDouble() / sweep["best"]["cycles"].toDouble();
        QVERIFY(gain > 1 && gain < 1.04);
        QCOMPARE(sweep["advice"], "stock");
    }

    void aScoreSaysWhichCellItIs()
    {
        const QString file = numbersCase("split_13x_slower.hlo");
        const QString other = test::toQString(test::sourcePath("resources/examples/conv_stack.hlo"));
        VERIFY_CONTAINS(runPga({"profile", file}).out, "This is the baseline");
        QCOMPARE(runPga({"profile", file, "--json"}).json().value("cell"), "baseline");
        VERIFY_CONTAINS(runOnStockCell({"compare", file, other}).out, "conv_stack.hlo (baseline)");
        const QJsonObject winners = runOnStockCell({"compare", file, other, "--pin", "winner", "--json"}).json();
        QCOMPARE(winners["after"]["cycles"],
                 runOnStockCell({"sweep", other, "--json"}).json().value("best")[u"cycles"]);
    }
};

QTEST_GUILESS_MAIN(NumbersTest)
#include "tst_numbers.moc"
