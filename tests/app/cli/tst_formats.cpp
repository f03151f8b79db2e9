#include "tests/support/cases.h"
#include "tests/support/errors.h"

#include <QJsonArray>

using namespace pga;

namespace {

/// `call` is a file of tests/cases/readers, and options after it.
test::Run runOn(const QString& command, const QString& call)
{
    const QStringList words = call.split(' ');
    const QString path = test::toQString(test::sourcePath("tests/cases/readers")) + '/' + words[0];
    const QStringList arguments = QStringList{command, path} + words.mid(1);
    return command == "profile" ? test::runPga(arguments) : test::runOnStockCell(arguments);
}

QJsonObject stockCellOf(const QString& call)
{
    return runOn("inspect", call + " --json --no-remedies").json();
}

} // namespace

/// The rarer forms of each format. What their operators compute is tested with each reader.
class FormatsTest : public QObject {
    Q_OBJECT

private slots:
    void opensWithItsMacsAndNothingGuessed_data()
    {
        QTest::addColumn<QString>("call");
        QTest::addColumn<qint64>("macs");
        const auto add = [](const char* call, qint64 macs) { QTest::newRow(call) << call << macs; };
        constexpr qint64 cube = qint64{128} * 128 * 128;
        add("type_alias.mlir", 128LL * 256 * 64);
        add("mesh_first.mlir", 64LL * 128 * 32);
        add("trailing_comma.mlir", 14LL * 14 * 4 * 3 * 3 * 8);
        add("chlo_scan.mlir", 0);
        add("einsum.mlir", 4LL * 64 * 32 * 48);
        add("any_by_select.mlir", 0);
        add("lnc_marker.hlo", 0);
        add("text_protobuf.textproto", 32LL * 64 * 16);
        add("if_other_branch_unfit.onnx --dim n=64", 8LL * 64 * 16);
        add("if_other_branch_unfit.onnx --dim n=32", 8LL * 32 * 16);
        add("pytorch_2_1.pt2", 8LL * 32 * 16);
        add("pytorch_2_3_index.pt2", 0);
        // Four gates of 128 for a batch of 64, each from 128 inputs and 128 states.
        add("lstmcell.pt2", 64LL * 4 * 128 * 256);
        add("addbmm.pt2", 4 * cube);
        add("multidot.pt2", 2 * cube);
        add("cplx_mm.pt2", 4 * cube);
        add("rotary_by_complex.json", 512LL * 512 * 512);
        add("quantized_decomposed.json", 8LL * 2048 * 2048);
        add("packed_int8_matmul.json", 128LL * 256 * 512);
        add("packed_int4_matmul.json", 16LL * 256 * 64);
        add("row_scaled_mm.json", 128LL * 256 * 128);
        add("block_scaled_mm.json", 128LL * 256 * 128);
        // Two products for each of two heads of 64 features.
        add("flash_attention.json", 2LL * 2 * 128 * 128 * 64);
    }

    void opensWithItsMacsAndNothingGuessed()
    {
        QFETCH(QString, call);
        const QJsonObject cell = stockCellOf(call);
        QTEST(cell["module"]["macs"].toInteger(-1), "macs");
        for (const QJsonValueRef entry : cell["operators"].toArray())
            QCOMPARE(entry.toObject().value("approximated"), false);
        if (!call.startsWith("if_"))
            QCOMPARE(cell["warnings"].toArray(), QJsonArray());
    }

    void costsWhatItsTwinDoes_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("twin");
        QTest::newRow("a reducer with a select") << "any_by_select.mlir" << "any_by_select.twin.mlir";
        QTest::newRow("dequantisation") << "quantized_decomposed.json" << "quantized_decomposed.twin.json";
        QTest::newRow("a sharding marker") << "lnc_marker.hlo" << "lnc_marker.twin.hlo";
    }

    void costsWhatItsTwinDoes()
    {
        QFETCH(QString, file);
        QFETCH(QString, twin);
        const double ratio =
            stockCellOf(file).value("cycles").toDouble() / stockCellOf(twin).value("cycles").toDouble();
        QCOMPARE_LE(ratio, 1.25);
        QCOMPARE_GE(ratio, 1 / 1.25);
    }

    void aComplexNumberTakesTwoFloats()
    {
        QCOMPARE(stockCellOf("cplx_mm.pt2").value("module")["io_bytes"].toInteger(), 3 * 128 * 128 * 8);
    }

    void complexPartsAreJoinedOnChip()
    {
        // Joining them in HBM, one element a transfer, would take many times as long as the matmul beside it.
        for (const QJsonValueRef entry : stockCellOf("rotary_by_complex.json").value("operators").toArray())
            QCOMPARE_NE(entry.toObject().value("limit"), "short_dma_runs");
    }

    void aBranchThatTheSizesRuleOutIsNamed()
    {
        VERIFY_CONTAINS(runOn("profile", "if_other_branch_unfit.onnx --dim n=64").err, "else_branch cannot run");
        const test::Run neither = runOn("profile", "if_other_branch_unfit.onnx --dim n=3");
        QCOMPARE_NE(neither.status, 0);
        VERIFY_CONTAINS(neither.err, "differ in a batch or contracting dimension");
    }

    void tablesFitATerminal()
    {
        for (const char* command : {"inspect", "explain"}) {
            const QString text = QString::fromStdString(runOn(command, "long_operator_name.onnx").out);
            QVERIFY(text.contains("block_3/act/Relu"));
            // Findings and notes are prose, which a terminal wraps.
            for (const QString& line : text.split('\n'))
                QVERIFY2(line.size() <= 120 || line.startsWith("- "), qPrintable(line));
        }
        QVERIFY(runOn("inspect", "long_operator_name.onnx").out.find("Relu (MatMul)") != std::string::npos);
    }
};

QTEST_GUILESS_MAIN(FormatsTest)
#include "tst_formats.moc"
