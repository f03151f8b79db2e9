#include "core/readers/bir/bir_writer.h"
#include "tests/support/errors.h"
#include "tests/support/program.h"
#include "tests/support/samples.h"
#include "tests/support/sketch.h"

#include <QJsonArray>

using namespace pga;
using test::runPga;

/// The commands that look into a cell, or beyond the grid.
class InspectingTest : public QObject {
    Q_OBJECT

private slots:
    void inspectGivesTheSweepsScore()
    {
        const QJsonObject inspection = runPga({"inspect", m_file, "--json"}).json();
        QCOMPARE(inspection["cycles"], m_sweep["best"]["cycles"]);
        QCOMPARE(runPga({"inspect", m_file, "--json", "--baseline"}).json().value("cycles"),
                 m_sweep["baseline"]["cycles"]);
    }

    void inspectNamesOperatorsFindingsAndRemedies()
    {
        const QJsonObject report = runPga({"inspect", "-", "--json"}, test::denseModel).json();
        for (const auto& [key, total] :
             {std::pair("macs", report["module"]["macs"]), std::pair("hbm_bytes", report["hbm_bytes"]),
              std::pair("critical_cycles", report["cycles"])}) {
            qint64 sum = 0;
            for (const QJsonValueRef entry : report["operators"].toArray())
                sum += entry.toObject().value(key).toInteger();
            QCOMPARE(sum, total.toInteger());
        }
        QCOMPARE_GT(report["operators"][0]["roofline_cycles"].toInt(), 0);
        QCOMPARE(report["findings"][0]["operator"], "block/up/dot");
        VERIFY_CONTAINS(report["findings"][0]["text"].toString().toStdString(), "(--auto-cast matmult)");
        QVERIFY(runPga({"inspect", "-", "--json", "--no-remedies"}, test::denseModel)
                    .json()
                    .value("remedies")
                    .toArray()
                    .empty());
    }

    void codeTakesAnyKindOfName()
    {
        const auto listingFor = [](const QStringList& names) {
            return runPga(QStringList{"code", "-", "--json"} + names, test::denseModel)
                .json()
                .value("listings")[0]
                .toObject();
        };
        const QJsonObject costliest = listingFor({});
        QCOMPARE(costliest["name"], "block/up/dot");
        QCOMPARE(listingFor({costliest["after"][0]["name"].toString()}), costliest);
        QCOMPARE(listingFor({"block/up/tanh"}).value("kind"), "operator");
        QCOMPARE(listingFor({"block/up/tanh", "--tensor"}).value("kind"), "tensor");
        VERIFY_CONTAINS(runPga({"code", "-", "w2"}, test::denseModel).out, " = Load w2");
        const test::Run unknown = runPga({"code", "-", "w3"}, test::denseModel);
        QCOMPARE(unknown.status, 2);
        VERIFY_CONTAINS(unknown.err, "is named 'w3'");
    }

    void aMergedOperatorKeepsItsName_data()
    {
        QTest::addColumn<QString>("between");
        QTest::addColumn<QJsonArray>("merged");
        QTest::addColumn<int>("products");
        QTest::newRow("merged") << "copy" << QJsonArray{"again"} << 1;
        QTest::newRow("behind a barrier") << "opt-barrier" << QJsonArray() << 2;
    }
    void aMergedOperatorKeepsItsName()
    {
        QFETCH(const QString, between);
        QFETCH(const QJsonArray, merged);
        QFETCH(const int, products);
        const std::string model = QString(R"(HloModule m
            ENTRY e {
              a = bf16[128,128] parameter(0)
              b = bf16[128,128] %1(a)
              first = bf16[128,128] dot(a, a), lhs_contracting_dims={1}, rhs_contracting_dims={0}
              again = bf16[128,128] dot(b, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}
              ROOT r = bf16[128,128] maximum(first, again)
            })")
                                      .arg(between)
                                      .toStdString();
        const QJsonObject report = runPga({"inspect", "-", "--json", "--all", "--baseline"}, model).json();
        QCOMPARE(report["module"]["macs"], products * 128 * 128 * 128);
        QJsonObject mergedInto;
        for (const QJsonValue each : report["operators"].toArray())
            mergedInto[each["name"].toString()] = each["merged"];
        QCOMPARE(mergedInto.value("first"), merged);
        const QJsonObject code = runPga({"code", "-", "again", "--json"}, model).json();
        QCOMPARE(code["listings"][0]["name"], merged.empty() ? "again" : "first");
    }

    void aTraceEndsWhenTheCellDoes()
    {
        const QJsonObject trace =
            runPga({"trace", m_file, "--level", "10240", "--threshold", "2.05", "-o", "-"}).json();
        double end = 0; // Microseconds, as the format has them.
        for (const QJsonValueRef value : trace["traceEvents"].toArray()) {
            const QJsonObject event = value.toObject();
            if (event["ph"] == "X")
                end = std::max(end, event["ts"].toDouble() + event["dur"].toDouble());
        }
        QCOMPARE(std::llround(end * 1000), m_sweep["stock"]["cycles"].toInteger());
    }

    void compareNamesTheTensor()
    {
        const QJsonObject cells = runPga({"compare", m_file, "--pin", "baseline", "--json"}).json();
        QCOMPARE(cells["changes"][0]["name"].toString(), "t");
        QCOMPARE(cells["before"]["cycles"], m_sweep["baseline"]["cycles"]);

        const QString applied = m_folder.filePath("applied.json");
        QCOMPARE(runPga({"apply", m_file, "-o", applied}).status, 0);
        const QJsonObject modules = runPga({"compare", m_file, applied, "--json"}).json();
        QCOMPARE(modules["changes"][0]["name"].toString(), "t");
        QCOMPARE(modules["after"]["cycles"], m_sweep["best"]["cycles"]);
    }

    void tuneWritesTheModuleThatItScored()
    {
        const QString tuned = m_folder.filePath("tuned.json");
        const QJsonObject result = runPga({"tune", m_file, "--per-tensor", "--json", "-o", tuned}).json();
        QCOMPARE(result["best"], m_sweep["best"]);
        QCOMPARE_LE(result["tuned"]["cycles"].toInteger(), result["best"]["cycles"].toInteger());
        QCOMPARE(runPga({"profile", tuned, "--json"}).json().value("cycles"), result["tuned"]["cycles"]);
    }

private:
    test::Workspace m_folder;
    QString m_file = m_folder.write("layers.json", birText(*test::twoLayers(12, 512, 8)));
    const QJsonObject m_sweep = runPga({"sweep", m_file, "--json"}).json();
};

QTEST_GUILESS_MAIN(InspectingTest)
#include "tst_inspecting.moc"
