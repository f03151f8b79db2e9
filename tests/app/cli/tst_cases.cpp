#include "core/base/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <QJsonArray>
#include <QTest>

using namespace pga;
using test::runPga;
using test::toQString;

namespace {

QString casePath(const QString& name, const char* suffix = ".bir.json.gz")
{
    return toQString(test::sourcePath("tests/cases") / (name.toStdString() + suffix));
}

QStringList optionsFor(const QJsonValue& cell)
{
    return {"--level", QString::number(cell["level"].toInt()), "--threshold",
            QString::number(cell["threshold"].toDouble())};
}

QJsonValue decisionAboutT(const QString& file, const QJsonValue& cell)
{
    const QJsonArray tensors =
        runPga(QStringList{"explain", file, "--json"} + optionsFor(cell)).json()["tensors"].toArray();
    const auto found = std::ranges::find_if(tensors, [](const QJsonValue& tensor) { return tensor["name"] == "t"; });
    return found == tensors.end() ? QJsonValue() : *found;
}

void addRows(const QStringList& names)
{
    QTest::addColumn<QString>("name");
    for (const QString& name : names)
        QTest::newRow(qPrintable(name)) << name;
}

void addModules()
{
    QTest::addColumn<QString>("file");
    for (const char* name : {"conv_stack.hlo", "mlp.hlo", "attention.hlo"})
        QTest::newRow(name) << toQString(test::sourcePath("resources/examples") / name);
    for (const char* name : {"chain", "halo", "transposed", "overwritten", "softmax", "oversized", "conv12", "mlp4"})
        QTest::newRow(name) << casePath(name);
}

} // namespace

/// Whole runs of `pga`, on the bundled examples and on modules whose answers were worked out apart from the product.
class CasesTest : public QObject {
    Q_OBJECT

private slots:
    void aWorkedCaseGivesItsAnswers_data()
    {
        addRows({"chain", "halo", "transposed", "overwritten", "softmax", "oversized"});
    }

    void aWorkedCaseGivesItsAnswers()
    {
        QFETCH(QString, name);
        const QJsonObject expected = test::Run{.out = readFile(casePath(name, ".expected.json").toStdString())}.json();
        const QJsonObject sweep = runPga({"sweep", casePath(name), "--json"}).json();
        QCOMPARE_LE(std::abs(sweep["baseline"]["memeff"].toDouble() - expected["baseline_memeff"].toDouble()), 0.001);
        for (int index = 0; index < 64; ++index) {
            const int level = index / 8;
            const int threshold = index % 8;
            const QJsonValue cell = sweep["cells"][index];
            QCOMPARE_GE(cell["memeff"].toDouble(), expected["memeff"][level][threshold][0].toDouble() - 0.001);
            QCOMPARE_LE(cell["memeff"].toDouble(), expected["memeff"][level][threshold][1].toDouble() + 0.001);
            // The diagonal meets each level and each threshold; memeff has told of the other cells.
            if (level != threshold || !expected.contains("split"))
                continue;
            const QJsonValue decision = decisionAboutT(casePath(name), cell);
            QCOMPARE(decision["split"], expected["split"][level][threshold]);
            if (expected.contains("pieces")) {
                QCOMPARE(decision["pieces"], expected["pieces"][level]);
                QCOMPARE_LE(std::abs(decision["duplication"].toDouble() - expected["duplication"][level].toDouble()),
                            0.001);
            }
        }
    }

    void aNetworkGainsFromSplittingAndNeverLosesMuch_data() { addRows({"conv12", "mlp4"}); }

    void aNetworkGainsFromSplittingAndNeverLosesMuch()
    {
        QFETCH(QString, name);
        const QJsonObject sweep = runPga({"sweep", casePath(name), "--json", "--objective", "memeff"}).json();
        QCOMPARE_GE(sweep["best"]["memeff"].toDouble(), name == "conv12" ? 0.74 : 0.95);
        for (int index = 0; index < 64; ++index)
            QCOMPARE_LE(sweep["cells"][index]["cycles"].toInteger(), 2 * sweep["baseline"]["cycles"].toInteger());
    }

    void everyWayOfSweepingPrintsTheSameBytes_data() { addModules(); }

    void everyWayOfSweepingPrintsTheSameBytes()
    {
        QFETCH(QString, file);
        const test::Run serial = runPga({"sweep", file, "--json", "--jobs", "1"});
        QCOMPARE(serial.status, 0);
        QCOMPARE(runPga({"sweep", file, "--json", "--jobs", "8"}).out, serial.out);
        QCOMPARE(runPga({"sweep", file, "--json", "--reference"}).out, serial.out);
    }

    void anAppliedCellScoresTheSame_data() { addModules(); }

    void anAppliedCellScoresTheSame()
    {
        QFETCH(QString, file);
        const test::Workspace folder;
        const QString after = folder.filePath("after.json");
        const QJsonObject cell = runPga({"apply", file, "--json", "--objective", "memeff", "-o", after}).json();
        const QJsonObject score = runPga({"profile", after, "--json"}).json();
        QCOMPARE_GT(cell["cycles"].toInteger(), 0);
        for (const char* key : {"memeff", "cycles", "time_us", "hbm_bytes", "spill_bytes"})
            QCOMPARE(score[key], cell[key]);
    }
};

QTEST_GUILESS_MAIN(CasesTest)
#include "tst_cases.moc"
